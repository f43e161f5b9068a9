/* Implements the edits of include/discosweep/manage.h. */
#include "api/builtin_models.h"
#include "engine/config/sweep_keys.h"
#include "workflows/editor/edits.h"

static Status apply_edit(const DiscosweepEdit *options, EditFunction *edit, const void *argument, Error *err)
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    return editor_apply_edit(options, registry, edit, argument, err);
}

Status discosweep_remove(const DiscosweepEdit *edit, const char *const *models, Error *err)
{
    if (!string_list_get_count(models))
        return INPUT_ERROR(err, "%s: no model to remove; specify one with --model", edit->results);
    return apply_edit(edit, edits_remove_models, models, err);
}

Status discosweep_rename(const DiscosweepEdit *edit, const char *old_name, const char *new_name, Error *err)
{
    return apply_edit(edit, edits_rename_system, STRING_LIST(old_name, new_name), err);
}

Status discosweep_prune(const DiscosweepEdit *edit, const char *keep_weights, Error *err)
{
    KeepWeights policy = KEEP_WEIGHTS_UNSET;
    if (keep_weights)
        TRY(sweep_keys_parse_keep_weights(keep_weights, &policy, err));
    return apply_edit(edit, edits_prune_results, &policy, err);
}

/* Implements the merge functions of include/discosweep/results.h. */
#include "workflows/merge/merge.h"

#include "api/builtin_models.h"
#include "discosweep/results.h"
#include "engine/config/sweep_keys.h"
#include "engine/process/signals.h"

static Status merge_files(const char *out, const char *const *inputs, const char *keep_weights,
                          bool should_link_weights, FILE *report, Error *err)
{
    MergeOptions options = {.output_path = out,
                            .input_paths = inputs,
                            .should_link_weights = should_link_weights,
                            .is_stop_requested = signals_is_stop_requested,
                            .report_stream = report};
    if (keep_weights)
        TRY(sweep_keys_parse_keep_weights(keep_weights, &options.keep_weights, err));
    if (!string_list_get_count(inputs))
        return INPUT_ERROR(err, "%s: no input files to merge; specify at least one shard or run", out);
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    signals_install_handlers();
    Status status = merge_results(&options, registry, err);
    signals_restore_handlers();
    if (status == STATUS_STOPPED)
        error_set_message(err, "stopped by a signal, with %s unchanged; run the same command again to resume", out);
    return status;
}

Status discosweep_merge(const char *out, const char *const *inputs, const char *keep_weights, FILE *report, Error *err)
{
    return merge_files(out, inputs, keep_weights, false, report, err);
}

Status discosweep_merge_linking_weights(const char *out, const char *const *inputs, const char *keep_weights,
                                        FILE *report, Error *err)
{
    return merge_files(out, inputs, keep_weights, true, report, err);
}

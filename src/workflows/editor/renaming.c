/* The edit of `rename`. The id of an imported job depends on the name of its system, so each job gets a new id. */
#include <string.h>

#include "core/schema/imported_plan.h"
#include "results/store/result_store_edit.h"
#include "workflows/editor/edits.h"
#include "workflows/importer/imported_job_set.h"

typedef struct Renaming {
    const char *old_name, *new_name; /* interned */
} Renaming;

/* Returns `text` with the new name if it is the old name, or a model filter that starts with it. Interned. */
static const char *rename_system(Renaming renaming, const char *text)
{
    size_t length = strcspn(text, ":");
    bool is_match = length == strlen(renaming.old_name) && g_ascii_strncasecmp(text, renaming.old_name, length) == 0;
    return is_match ? string_intern_printf("%s%s", renaming.new_name, text + length) : string_intern(text);
}

static StringList rename_in_list(Renaming renaming, StringList list)
{
    StringList renamed = string_list_intern(nullptr);
    for (; list && *list; list++)
        renamed = string_list_append(renamed, rename_system(renaming, *list));
    return renamed;
}

/* `text` is a sorted list of an AnalysisRecord: of models, or of comparisons "A vs B". */
static const char *rename_in_analysis(Renaming renaming, const char *text)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_null_terminated(1, nullptr, true);
    for (StringList item = string_list_split(text, ", "); *item; item++)
        g_ptr_array_add(items,
                        (void *)string_list_join(rename_in_list(renaming, string_list_split(*item, " vs ")), " vs "));
    g_ptr_array_sort(items, string_compare_indirect);
    return string_list_join((StringList)items->pdata, ", ");
}

/* A new name is not a change of the analysis, so the history gets it too. */
static void rename_references(Renaming renaming, SweepRecord *sweep)
{
    SweepMetadata *metadata = sweep->metadata;
    metadata->comparisons.system_a = rename_in_list(renaming, metadata->comparisons.system_a);
    metadata->comparisons.system_b = rename_in_list(renaming, metadata->comparisons.system_b);
    metadata->display_names.names = rename_in_list(renaming, metadata->display_names.names);
    for (size_t i = 0; i < sweep->history->len; i++) {
        AnalysisRecord *analysis = sweep->history->pdata[i];
        analysis->models = rename_in_analysis(renaming, analysis->models);
        analysis->comparisons = rename_in_analysis(renaming, analysis->comparisons);
    }
    for (size_t i = 0; i < sweep->plan->len; i++) {
        JobSpec *spec = &((PlanEntry *)sweep->plan->pdata[i])->spec;
        spec->model = rename_system(renaming, spec->model);
    }
    InputRecord *input = input_records_find(sweep->inputs, INPUT_PREDICTIONS, renaming.old_name);
    if (input)
        input->key.name = renaming.new_name;
}

/* Replaces each job of the old name, and maps its interned id to the interned new one in `new_ids`. */
static Status replace_jobs(ResultStore *store, Renaming renaming, GHashTable *new_ids, Error *err)
{
    const GPtrArray *jobs = result_store_get_jobs(store);
    for (size_t i = 0, job_count = jobs->len; i < job_count; i++) {
        const JobResult *old_job = jobs->pdata[i];
        if (!g_str_equal(old_job->spec.model, renaming.old_name))
            continue;
        g_autoptr(ArrayMap) arrays = array_map_new();
        TRY(result_store_read_job_arrays(store, old_job->spec.id, nullptr, arrays, err));
        g_autoptr(JobResult) job = job_result_copy(old_job);
        job->spec.model = renaming.new_name;
        imported_job_assign_ids(&job->spec, arrays);
        g_hash_table_insert(new_ids, (void *)string_intern(old_job->spec.id.text),
                            (void *)string_intern(job->spec.id.text));
        if (!result_store_find_job(store, job->spec.id))
            result_store_add_job(store, g_steal_pointer(&job), g_steal_pointer(&arrays));
    }
    result_store_remove_jobs(store, new_ids);
    return STATUS_OK;
}

static Status check_new_name(const Editor *editor, const ModelDeclaration *declaration, const char *name, Error *err)
{
    g_autoptr(GPtrArray) other_declarations = g_ptr_array_new();
    g_ptr_array_extend(other_declarations, result_store_get_sweep(editor->store)->declarations, nullptr, nullptr);
    g_ptr_array_remove(other_declarations, (void *)declaration);
    g_autoptr(ModelRegistry) registry =
        model_registry_new_from_declarations(editor->builtin_registry, other_declarations);
    g_autoptr(ModelDeclaration) renamed = model_declaration_copy(declaration);
    renamed->name = name;
    return model_registry_add_component(registry, renamed, err);
}

Status edits_rename_system(Editor *editor, const void *argument, Error *err)
{
    StringList names = argument;
    g_autofree char *new_name = g_utf8_normalize(names[1], -1, G_NORMALIZE_NFC);
    if (!new_name)
        return INPUT_ERROR(err, "the new name is not valid UTF-8; choose another name");
    Renaming renaming = {.new_name = string_intern(new_name)};
    TRY(editor_find_model(editor, names[0], &renaming.old_name, err));
    SweepRecord *sweep = result_store_edit_sweep(editor->store);
    ModelDeclaration *declaration = model_declarations_find(sweep->declarations, renaming.old_name);
    if (!declaration || !declaration->is_imported)
        return INPUT_ERROR(err,
                           "%s: \"%s\" is not an imported system, so its sweep file determines its name; to show "
                           "another name in reports, add it to display_names: there",
                           result_store_get_path(editor->store), renaming.old_name);
    if (renaming.new_name == renaming.old_name)
        return STATUS_OK;
    TRY(check_new_name(editor, declaration, renaming.new_name, err));

    g_autoptr(GHashTable) new_ids = g_hash_table_new(g_str_hash, g_str_equal);
    TRY(replace_jobs(editor->store, renaming, new_ids, err));
    rename_references(renaming, sweep);
    declaration->name = renaming.new_name;
    g_autoptr(GPtrArray) jobs = model_declaration_get_imported_jobs(declaration);
    for (size_t i = 0; i < jobs->len; i++) {
        JobSpec *job = jobs->pdata[i];
        const char *new_id = g_hash_table_lookup(new_ids, job->id.text);
        job->id = new_id ? job_id_from_string(new_id) : job->id;
    }
    imported_plan_set_jobs(sweep, declaration, jobs, nullptr);
    imported_plan_update(sweep);
    size_t job_count = g_hash_table_size(new_ids);
    editor_describe_change(editor, "rename %s to %s in %zu job%s, which changes the job ids", renaming.old_name,
                           renaming.new_name, job_count, string_get_plural_suffix(job_count));
    return STATUS_OK;
}

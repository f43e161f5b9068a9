/* The edits that delete jobs: `remove` and `prune`. */
#include "core/base/files.h"
#include "core/schema/imported_plan.h"
#include "core/schema/job_paths.h"
#include "results/evaluation/rescoring.h"
#include "results/store/result_store_edit.h"
#include "results/store/weight_retention.h"
#include "workflows/editor/edits.h"
#include "workflows/importer/declared_comparisons.h"

static GHashTable *create_id_set()
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

static void add_id(GHashTable *ids, JobId id)
{
    g_hash_table_add(ids, (void *)string_intern(id.text));
}

/* Adds the ids of the shared inputs and artifacts that `job` uses to `ids`. */
static void add_shared_ids(const JobResult *job, GHashTable *ids)
{
    for (size_t i = 0; i < job->spec.fields->field_count; i++) {
        Field field = job->spec.fields->fields[i];
        if (field.value.type == VALUE_STRING && job_spec_is_input_id_field(field.name))
            g_hash_table_add(ids, (void *)field.value.string);
    }
}

/* Removes the shared items in the set `candidate_ids` that no job or input refers to. */
static void remove_unused_shared(Editor *editor, GHashTable *candidate_ids)
{
    g_autoptr(GHashTable) used_ids = create_id_set();
    const GPtrArray *jobs = result_store_get_jobs(editor->store),
                    *inputs = result_store_get_sweep(editor->store)->inputs;
    for (size_t i = 0; i < jobs->len; i++)
        add_shared_ids(jobs->pdata[i], used_ids);
    for (size_t i = 0; i < inputs->len; i++)
        g_hash_table_add(used_ids, ((InputRecord *)inputs->pdata[i])->hash.text);
    g_autoptr(GPtrArray) ids = result_store_list_shared_ids(editor->store);
    size_t removed_count = 0;
    for (size_t i = 0; i < ids->len; i++) {
        if (!g_hash_table_contains(candidate_ids, ids->pdata[i]) || g_hash_table_contains(used_ids, ids->pdata[i]))
            continue;
        result_store_remove_shared(editor->store, content_id_from_string(ids->pdata[i]));
        editor_delete_task_files(editor, ids->pdata[i]);
        removed_count++;
    }
    if (removed_count)
        editor_describe_change(editor, "delete %zu shared artifact%s that no other job uses", removed_count,
                               string_get_plural_suffix(removed_count));
}

/* Describes `counts`, which maps each model to a number of jobs, as "VERB N job(s) of MODEL". */
static void describe_job_counts(Editor *editor, const char *verb, const Row *counts)
{
    for (size_t i = 0; i < counts->field_count; i++) {
        size_t count = (size_t)counts->fields[i].value.integer;
        editor_describe_change(editor, "%s %zu job%s of %s", verb, count, string_get_plural_suffix(count),
                               counts->fields[i].name);
    }
}

static void count_job(Row *counts, const JobSpec *spec)
{
    row_set_integer(counts, spec->model, row_find_integer(counts, spec->model, 0) + 1);
}

/* Removes the finished jobs in the set `ids`, with their files and the shared items that only they use. */
static void remove_jobs(Editor *editor, GHashTable *ids)
{
    const GPtrArray *jobs = result_store_get_jobs(editor->store);
    g_autoptr(GHashTable) shared_ids = create_id_set();
    g_autoptr(Row) counts = row_new();
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i];
        if (!g_hash_table_contains(ids, job->spec.id.text))
            continue;
        count_job(counts, &job->spec);
        add_shared_ids(job, shared_ids);
        result_store_remove_failure(editor->store, job->spec.id);
        editor_delete_task_files(editor, job->spec.id.text);
    }
    describe_job_counts(editor, "delete", counts);
    result_store_remove_jobs(editor->store, ids);
    remove_unused_shared(editor, shared_ids);
}

static bool has_component(const char *model_name, const char *component_name)
{
    return string_list_contains(string_list_split(model_name, "+"), component_name);
}

static bool is_component_used(const ResultStore *store, const char *name)
{
    const GPtrArray *jobs = result_store_get_jobs(store), *plan = result_store_get_sweep(store)->plan;
    const char *checked_model = nullptr;
    for (size_t i = 0; i < jobs->len + plan->len; i++) {
        const char *model = i < jobs->len ? ((const JobResult *)jobs->pdata[i])->spec.model
                                          : ((const PlanEntry *)plan->pdata[i - jobs->len])->spec.model;
        if (model != checked_model && has_component(checked_model = model, name))
            return true;
    }
    return false;
}

/* Removes the declaration of the component `name`, if it has one, and the records of its inputs. */
static void remove_declaration(SweepRecord *sweep, const char *name)
{
    if (!g_ptr_array_remove(sweep->declarations, model_declarations_find(sweep->declarations, name)))
        return;
    for (guint i = sweep->inputs->len; i-- > 0;) {
        InputKey key = ((const InputRecord *)sweep->inputs->pdata[i])->key;
        if (key.kind != INPUT_DATA && key.kind != INPUT_VECTORS && key.kind != INPUT_REVISION &&
            g_str_equal(key.name, name))
            g_ptr_array_remove_index(sweep->inputs, i);
    }
}

/* Returns whether the plan had the model, and the model is not imported. */
static bool remove_model(Editor *editor, const char *name)
{
    SweepRecord *sweep = result_store_edit_sweep(editor->store);
    const ModelDeclaration *declaration = model_declarations_find(sweep->declarations, name);
    bool is_imported = declaration && declaration->is_imported, is_planned = false;
    g_autoptr(Row) unfinished_counts = row_new();
    for (size_t i = 0; i < sweep->plan->len; i++) {
        JobSpec *spec = &((PlanEntry *)sweep->plan->pdata[i])->spec;
        if (!g_str_equal(spec->model, name))
            continue;
        is_planned = true;
        if (!result_store_find_job(editor->store, spec->id))
            count_job(unfinished_counts, spec);
        result_store_remove_failure(editor->store, spec->id);
        editor_delete_task_files(editor, spec->id.text);
        spec->model = string_intern(PLACEHOLDER_MODEL);
    }
    g_autoptr(GHashTable) ids = create_id_set();
    const GPtrArray *jobs = result_store_get_jobs(editor->store);
    for (size_t i = 0; i < jobs->len; i++)
        if (g_str_equal(((const JobResult *)jobs->pdata[i])->spec.model, name))
            add_id(ids, ((const JobResult *)jobs->pdata[i])->spec.id);
    remove_jobs(editor, ids);
    describe_job_counts(editor, "cancel", unfinished_counts);
    for (StringList component = string_list_split(name, "+"); *component; component++)
        if (!is_component_used(editor->store, *component))
            remove_declaration(sweep, *component);
    return is_planned && !is_imported;
}

static bool has_had_verdict(const SweepRecord *sweep, const char *model_name)
{
    for (size_t i = 0; i < sweep->history->len; i++)
        if (string_list_contains(string_list_split(((const AnalysisRecord *)sweep->history->pdata[i])->models, ", "),
                                 model_name))
            return true;
    return false;
}

Status edits_remove_models(Editor *editor, const void *argument, Error *err)
{
    StringList names = nullptr;
    for (StringList input_name = argument; *input_name; input_name++) {
        const char *name;
        TRY(editor_find_model(editor, *input_name, &name, err));
        if (!string_list_contains(names, name))
            names = string_list_append(names, name);
    }
    SweepRecord *sweep = result_store_edit_sweep(editor->store);
    for (StringList name = names; name && *name; name++) {
        if (remove_model(editor, *name))
            editor_describe_change(
                editor, "remove %s from the plan, but not from the sweep file, whose next run trains it again", *name);
        if (has_had_verdict(sweep, *name))
            editor_describe_change(editor, "keep %s in the analysis history, since it has had a verdict", *name);
    }
    imported_plan_update(sweep);
    if (!sweep->plan->len)
        return INPUT_ERROR(err, "%s: no planned model would be left; delete the results instead",
                           result_store_get_path(editor->store));
    for (StringList pair = declared_comparisons_remove_unplanned(sweep, editor->builtin_registry); *pair; pair++)
        editor_describe_change(editor, "remove the comparison %s", *pair);
    return STATUS_OK;
}

/* Updates the declarations of imported systems for the jobs that have been removed. */
static void remove_missing_imported_jobs(ResultStore *store)
{
    SweepRecord *sweep = result_store_edit_sweep(store);
    for (guint i = sweep->declarations->len; i-- > 0;) {
        ModelDeclaration *declaration = sweep->declarations->pdata[i];
        if (!declaration->is_imported)
            continue;
        g_autoptr(GPtrArray) jobs = model_declaration_get_imported_jobs(declaration);
        for (guint k = jobs->len; k-- > 0;)
            if (!result_store_find_job(store, ((const JobSpec *)jobs->pdata[k])->id))
                g_ptr_array_remove_index(jobs, k);
        if (jobs->len)
            imported_plan_set_jobs(sweep, declaration, jobs, nullptr);
        else
            remove_declaration(sweep, declaration->name);
    }
}

static void remove_unplanned_jobs(Editor *editor)
{
    const SweepRecord *sweep = result_store_get_sweep(editor->store);
    g_autoptr(GPtrArray) imported_entries = sweep_record_list_imported_jobs(sweep);
    g_autoptr(GHashTable) planned_ids = create_id_set(), unplanned_ids = create_id_set();
    for (size_t i = 0; i < sweep->plan->len; i++)
        add_id(planned_ids, ((const PlanEntry *)sweep->plan->pdata[i])->spec.id);
    for (size_t i = 0; i < imported_entries->len; i++)
        add_id(planned_ids, ((const PlanEntry *)imported_entries->pdata[i])->spec.id);
    const GPtrArray *jobs = result_store_get_jobs(editor->store);
    for (size_t i = 0; i < jobs->len; i++)
        if (!g_hash_table_contains(planned_ids, ((const JobResult *)jobs->pdata[i])->spec.id.text))
            add_id(unplanned_ids, ((const JobResult *)jobs->pdata[i])->spec.id);
    remove_jobs(editor, unplanned_ids);
    remove_missing_imported_jobs(editor->store);

    g_autoptr(GPtrArray) failures = result_store_list_failures(editor->store);
    size_t failure_count = 0;
    for (size_t i = 0; i < failures->len; i++) {
        JobId id = ((const JobFailure *)failures->pdata[i])->id;
        if (g_hash_table_contains(planned_ids, id.text))
            continue;
        result_store_remove_failure(editor->store, id);
        editor_delete_task_files(editor, id.text);
        failure_count++;
    }
    if (failure_count)
        editor_describe_change(editor, "delete %zu failure%s of earlier sweeps", failure_count,
                               string_get_plural_suffix(failure_count));
}

static void drop_weights(Editor *editor, KeepWeights policy)
{
    const GPtrArray *jobs = result_store_get_jobs(editor->store);
    g_autofree bool *had_weights = g_new(bool, jobs->len);
    for (size_t i = 0; i < jobs->len; i++)
        had_weights[i] = ((const JobResult *)jobs->pdata[i])->has_weights;
    g_autoptr(GPtrArray) shared_ids = result_store_list_shared_ids(editor->store);
    g_autoptr(WeightRetention) retention = weight_retention_new(editor->store, policy);
    weight_retention_apply_in_memory(retention);

    g_autoptr(Row) counts = row_new();
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i];
        if (!had_weights[i] || job->has_weights)
            continue;
        count_job(counts, &job->spec);
        editor_delete_weight_files(editor, job->spec.id.text);
    }
    describe_job_counts(editor, "delete the weights of", counts);
    if (policy != KEEP_WEIGHTS_NONE || !shared_ids->len)
        return;
    for (size_t i = 0; i < shared_ids->len; i++)
        editor_delete_weight_files(editor, shared_ids->pdata[i]);
    editor_describe_change(editor, "delete %u shared artifact%s, which only predict and explain use", shared_ids->len,
                           string_get_plural_suffix(shared_ids->len));
}

/* The checkpoint of a shared artifact has an id that the plan does not list, so all are kept until the plan is done. */
static void delete_unused_checkpoints(Editor *editor)
{
    const SweepRecord *sweep = result_store_get_sweep(editor->store);
    for (size_t i = 0; i < sweep->plan->len; i++) {
        const PlanEntry *entry = sweep->plan->pdata[i];
        if (!entry->is_dropped && !result_store_find_job(editor->store, entry->spec.id))
            return;
    }
    g_autofree char *directory = job_paths_get_checkpoint_directory(result_store_get_path(editor->store), "");
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++)
        editor_delete_path(editor, g_strconcat(directory, *name, nullptr));
}

Status edits_prune_results(Editor *editor, const void *argument, Error *err)
{
    remove_unplanned_jobs(editor);
    TRY(rescoring_update_all_jobs(editor->store, err)); /* weight retention compares dev scores */
    drop_weights(editor, *(const KeepWeights *)argument);
    delete_unused_checkpoints(editor);
    return STATUS_OK;
}

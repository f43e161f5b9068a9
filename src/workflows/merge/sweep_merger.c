#include "workflows/merge/sweep_merger.h"

#include <string.h>

#include "results/store/input_check.h"
#include "workflows/merge/dependency_conflicts.h"

constexpr char VECTORS_SETTING[] = "vectors";

struct SweepMerger {
    ResultStore *store;
    SweepRecord *sweep;                /* of `store` */
    const char *first_path;            /* of the earliest results, for error messages */
    GPtrArray *plan;                   /* PlanEntry, owned */
    GHashTable *entry_by_id;           /* from an interned original id to an element of `plan` */
    GHashTable *planned_ids;           /* a set of interned ids: the finished jobs that their own input plans */
    GHashTable *first_entry_by_corpus; /* likewise */
    size_t input_count;
    bool has_renewed_input; /* the first shard has made jobs of the output stale */
    bool has_only_shards, has_metadata, is_searching;
};

SweepMerger *sweep_merger_new(ResultStore *store, const char *first_input_path)
{
    SweepMerger *merger = g_new(SweepMerger, 1);
    *merger = (SweepMerger){.store = store,
                            .sweep = result_store_edit_sweep(store),
                            .first_path = result_store_is_new(store) ? first_input_path : result_store_get_path(store),
                            .plan = plan_entry_array_new(),
                            .entry_by_id = g_hash_table_new(g_str_hash, g_str_equal),
                            .planned_ids = g_hash_table_new(g_str_hash, g_str_equal),
                            .first_entry_by_corpus = g_hash_table_new(g_str_hash, g_str_equal),
                            .has_only_shards = true,
                            .has_metadata = !result_store_is_new(store)};
    return merger;
}

void sweep_merger_free(SweepMerger *merger)
{
    if (!merger)
        return;
    g_hash_table_unref(merger->entry_by_id);
    g_hash_table_unref(merger->planned_ids);
    g_hash_table_unref(merger->first_entry_by_corpus);
    g_ptr_array_unref(merger->plan);
    g_free(merger);
}

static const InputRecord *find_vectors_by_hash(const GPtrArray *inputs, const char *corpus, ContentId hash)
{
    for (size_t i = 0; i < inputs->len; i++) {
        const InputRecord *input = inputs->pdata[i];
        if (input->key.kind == INPUT_VECTORS && content_id_is_equal(input->hash, hash) &&
            g_str_equal(input->corpus, corpus))
            return input;
    }
    return nullptr;
}

static const char *get_vectors_key(const char *corpus, const char *name)
{
    return string_intern_printf("%s/%s", corpus, name);
}

static void rename_vectors_setting(JobSpec *spec, GHashTable *new_name_by_name)
{
    const char *new_name =
        g_hash_table_lookup(new_name_by_name, get_vectors_key(job_spec_get_corpus(spec),
                                                              row_find_string(spec->fields, VECTORS_SETTING, "")));
    if (new_name)
        row_set_string(spec->fields, VECTORS_SETTING, new_name);
}

/* Reports group jobs by the name of their word vectors, so one file must have one name. */
static void rename_known_vectors(const GPtrArray *known_inputs, ResultStore *source)
{
    SweepRecord *sweep = result_store_edit_sweep(source);
    g_autoptr(GHashTable) new_name_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < sweep->inputs->len; i++) {
        InputRecord *input = sweep->inputs->pdata[i];
        const InputRecord *known_input =
            input->key.kind == INPUT_VECTORS ? find_vectors_by_hash(known_inputs, input->corpus, input->hash) : nullptr;
        if (known_input && strcmp(known_input->key.name, input->key.name) != 0) {
            g_hash_table_insert(new_name_by_name, (void *)get_vectors_key(input->corpus, input->key.name),
                                (void *)known_input->key.name);
            input->key.name = known_input->key.name;
        }
    }
    if (!g_hash_table_size(new_name_by_name))
        return;
    for (size_t i = 0; i < sweep->plan->len; i++)
        rename_vectors_setting(&((PlanEntry *)sweep->plan->pdata[i])->spec, new_name_by_name);
    const GPtrArray *jobs = result_store_get_jobs(source);
    for (size_t i = 0; i < jobs->len; i++)
        rename_vectors_setting(&result_store_edit_job(source, ((const JobResult *)jobs->pdata[i])->spec.id)->spec,
                               new_name_by_name);
}

/* A replaced declaration keeps its position, which determines the order of imported models in reports. */
static Status add_declarations(GPtrArray *declarations, const ResultStore *source, bool allow_kind_change, Error *err)
{
    const GPtrArray *new_declarations = result_store_get_sweep(source)->declarations;
    for (size_t i = 0; i < new_declarations->len; i++) {
        const ModelDeclaration *declaration = new_declarations->pdata[i];
        ModelDeclaration *existing = model_declarations_find(declarations, declaration->name);
        if (existing && existing->kind != declaration->kind && !allow_kind_change)
            return INPUT_ERROR(err,
                               "%s: the model \"%s\" has the kind \"%s\", but \"%s\" in the preceding results; keep "
                               "them in separate files",
                               result_store_get_path(source), declaration->name,
                               declaration_kind_get_name(declaration->kind), declaration_kind_get_name(existing->kind));
        guint index = declarations->len;
        if (g_ptr_array_find(declarations, existing, &index))
            g_ptr_array_remove_index(declarations, index);
        g_ptr_array_insert(declarations, (int)index, model_declaration_copy(declaration));
    }
    return STATUS_OK;
}

/* Combines `entry`, which was read from `path`, into `existing`, the same job. */
static Status combine_entries(PlanEntry *existing, const PlanEntry *entry, const char *path, Error *err)
{
    const char *corpus = job_spec_get_corpus(&entry->spec), *existing_corpus = job_spec_get_corpus(&existing->spec);
    if (!g_str_equal(corpus, existing_corpus))
        return INPUT_ERROR(err,
                           "%s: its corpus \"%s\" is named \"%s\" in the preceding results; run one of the sweeps "
                           "again with the other's name under corpora:, which trains nothing",
                           path, corpus, existing_corpus);
    existing->is_dropped &= entry->is_dropped;
    StringList targets = job_spec_get_targets(&existing->spec);
    for (StringList target = job_spec_get_targets(&entry->spec); *target; target++)
        if (!string_list_contains(targets, *target))
            targets = string_list_append(targets, *target);
    job_spec_set_targets(&existing->spec, targets);
    return STATUS_OK;
}

/* Moves the entries of the plan of `source` to the merged plan. */
static Status add_plan(SweepMerger *merger, ResultStore *source, Error *err)
{
    SweepRecord *sweep = result_store_edit_sweep(source);
    const char *path = result_store_get_path(source);
    merger->is_searching |= sweep->metadata->is_searching;
    for (size_t i = 0; i < sweep->plan->len; i++) {
        PlanEntry *entry = sweep->plan->pdata[i];
        const char *original_id = string_intern(job_spec_get_original_id(&entry->spec));
        bool is_finished = result_store_find_job(source, entry->spec.id) != nullptr;
        if (is_finished)
            g_hash_table_add(merger->planned_ids, (void *)string_intern(entry->spec.id.text));
        PlanEntry *existing = g_hash_table_lookup(merger->entry_by_id, original_id);
        if (existing) {
            /* Shards may know different versions of a program's job. The one that has been run is current. */
            if (is_finished && !g_hash_table_contains(merger->planned_ids, existing->spec.id.text)) {
                existing->spec.id = entry->spec.id;
                existing->spec.original_id = entry->spec.original_id;
            }
            TRY(combine_entries(existing, entry, path, err));
            continue;
        }
        const char *corpus = job_spec_get_corpus(&entry->spec);
        if (merger->plan->len && !*corpus != !*job_spec_get_corpus(&((const PlanEntry *)merger->plan->pdata[0])->spec))
            return INPUT_ERROR(err,
                               "%s: either its sweep or that of the preceding results has no corpora:; name that "
                               "corpus under corpora: and run its sweep again, which trains nothing",
                               path);
        const PlanEntry *first_entry = g_hash_table_lookup(merger->first_entry_by_corpus, corpus);
        if (!first_entry)
            g_hash_table_insert(merger->first_entry_by_corpus, (void *)corpus, (void *)(first_entry = entry));
        if (!job_spec_has_same_folds(&first_entry->spec, &entry->spec))
            return INPUT_ERROR(err,
                               "%s: its folds or fold_seed differ from those of the preceding results, so the test "
                               "pairs differ; keep them in separate files",
                               path);
        g_hash_table_insert(merger->entry_by_id, (void *)original_id, entry);
        g_ptr_array_add(merger->plan, g_steal_pointer(&sweep->plan->pdata[i]));
    }
    g_ptr_array_set_size(sweep->plan, 0);
    return STATUS_OK;
}

static bool has_changed_input(const GPtrArray *inputs, const GPtrArray *new_inputs)
{
    for (size_t i = 0; i < new_inputs->len; i++) {
        const InputRecord *new_input = new_inputs->pdata[i];
        const InputRecord *input = input_records_find(inputs, new_input->key.kind, new_input->key.name);
        if (input && !content_id_is_equal(input->hash, new_input->hash))
            return true;
    }
    return false;
}

/* Adds the finished jobs of `source` that the merged plan has, since a shard's plan is not read if it repeats another.
 */
static void add_planned_ids(SweepMerger *merger, const ResultStore *source)
{
    const GPtrArray *jobs = result_store_get_jobs(source);
    for (size_t i = 0; i < jobs->len; i++) {
        const JobSpec *spec = &((const JobResult *)jobs->pdata[i])->spec;
        const PlanEntry *entry = g_hash_table_lookup(merger->entry_by_id, job_spec_get_original_id(spec));
        if (entry && job_id_is_equal(entry->spec.id, spec->id))
            g_hash_table_add(merger->planned_ids, (void *)string_intern(spec->id.text));
    }
}

Status sweep_merger_add_tables(SweepMerger *merger, ResultStore *source, Error *err)
{
    SweepRecord *source_sweep = result_store_edit_sweep(source);
    bool is_shard = source_sweep->metadata->shard.count > 0;
    /* The first shard stands for a run of its sweep on the output, and may renew what a run may. */
    bool allow_renewal = is_shard && merger->input_count == 0 && !result_store_is_new(merger->store);
    merger->has_only_shards &= is_shard;
    merger->input_count++;

    rename_known_vectors(merger->sweep->inputs, source);
    merger->has_renewed_input |= allow_renewal && has_changed_input(merger->sweep->inputs, source_sweep->inputs);
    TRY(input_check_merge_records(merger->sweep->inputs, merger->first_path, source_sweep->inputs,
                                  result_store_get_path(source), allow_renewal, err));
    TRY(add_declarations(merger->sweep->declarations, source, allow_renewal, err));
    for (size_t i = 0; i < source_sweep->data_options->len; i++) {
        const DataOption *option = source_sweep->data_options->pdata[i];
        data_options_put_in_corpus(merger->sweep->data_options, option->corpus, option);
    }
    TRY(add_plan(merger, source, err));
    add_planned_ids(merger, source);
    return dependency_conflicts_check_duplicates(merger->store, source, merger->planned_ids, err);
}

static void log_changed_test_options(const SweepMetadata *metadata, const SweepMetadata *new_metadata, const char *path)
{
    for (StringList name = STRING_LIST("alpha", "by", "compare", "correction", "margin", "metric", "slices", "test",
                                       "threshold_rule");
         *name; name++) {
        Value value, new_value;
        if (record_find_field(&SWEEP_METADATA_SCHEMA, metadata, *name, &value) &&
            record_find_field(&SWEEP_METADATA_SCHEMA, new_metadata, *name, &new_value) &&
            value_compare(value, new_value) != 0)
            log_notice("%s has a different \"%s\" from the preceding results; the value of the last input is used.",
                       path, *name);
    }
}

void sweep_merger_add_description(SweepMerger *merger, ResultStore *source)
{
    SweepRecord *sweep = merger->sweep, *source_sweep = result_store_edit_sweep(source);
    if (merger->has_metadata)
        log_changed_test_options(sweep->metadata, source_sweep->metadata, result_store_get_path(source));
    merger->has_metadata = true;
    for (size_t i = 0; i < source_sweep->history->len; i++)
        analysis_records_add(sweep->history, source_sweep->history->pdata[i]);
    Row *user_attributes = sweep->metadata->user_attributes;
    row_set_fields(user_attributes, source_sweep->metadata->user_attributes);
    StringList classes = sweep->metadata->classes;
    *sweep->metadata = *source_sweep->metadata;
    if (!string_list_get_count(sweep->metadata->classes)) /* earlier jobs may be from a sweep without `corpora:` */
        sweep->metadata->classes = classes;
    sweep->metadata->user_attributes = user_attributes;

    sweep_record_add_corpora(sweep, source_sweep);
}

Status sweep_merger_update_plan(SweepMerger *merger, Error *err)
{
    SweepRecord *sweep = merger->sweep;
    if (!result_store_is_new(merger->store) && !merger->has_only_shards && !merger->has_renewed_input)
        TRY(add_plan(merger, merger->store, err));
    add_planned_ids(merger, merger->store);
    TRY(dependency_conflicts_check_jobs(merger->store, merger->planned_ids, err));
    g_ptr_array_unref(sweep->plan);
    sweep->plan = g_ptr_array_ref(merger->plan);
    sweep_record_add_missing_slices(sweep);
    g_array_set_size(sweep->assigned_ids, 0);
    sweep->metadata->shard = (Shard){};
    sweep->metadata->is_searching = merger->is_searching;
    return STATUS_OK;
}

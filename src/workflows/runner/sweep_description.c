#include "workflows/runner/sweep_description.h"

#include "core/base/hash.h"
#include "core/io/hdf5_file.h"
#include "core/schema/hdf5_paths.h"
#include "engine/scheduler/scheduler.h"
#include "math/kernels/blas.h"

/* The text is stored and is part of the hash, so a change to it makes a finished search rewrite its results file. */
static const char *describe_search(const SweepMetadata *metadata)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    if (metadata->search_budget)
        g_string_append_printf(text, "For each model and relation, up to %d settings were drawn at random. ",
                               (int)metadata->search_budget);
    if (metadata->is_racing)
        g_string_append(text,
                        "Settings were raced over seeds: each round dropped those with the lower mean dev F1, and "
                        "only the finalists were run on every seed.");
    return string_intern(g_strchomp(text->str));
}

static void update_metadata(SweepMetadata *metadata, const PreparedSweep *sweep, Shard shard)
{
    sweep_config_copy_metadata(sweep->config, metadata);
    metadata->shard = shard;
    metadata->search_description = describe_search(metadata);
    metadata->task = nullptr;
    for (size_t i = 0; i < sweep->corpora->len; i++) {
        const char *task = dataset_get_task_name(((const PreparedCorpus *)sweep->corpora->pdata[i])->context->dataset);
        metadata->task = string_intern(i && !g_str_equal(task, metadata->task) ? "" : task);
    }
    metadata->version = string_intern(discosweep_version());
    metadata->libraries = string_intern_printf("GCC %s; %s; HDF5 %s; %s", __VERSION__, blas_get_version(),
                                               hdf5_get_library_version(), scheduler_get_mpi_version());
}

static void add_corpus(SweepRecord *record, const PreparedCorpus *corpus)
{
    const Dataset *dataset = corpus->context->dataset;
    CorpusDescription description = {.name = corpus->config->corpus_name,
                                     .classes = dataset_get_class_names(dataset),
                                     .conventions = string_intern(dataset_get_corpus(dataset)->conventions)};
    if (*description.name) {
        corpus_descriptions_put(record->corpora, &description);
    } else {
        record->metadata->classes = description.classes;
        record->metadata->conventions = description.conventions;
    }
    array_map_link_prefix(record->examples, "", corpus->examples, "");
    const GPtrArray *data_options = corpus->config->data_options;
    for (size_t i = 0; i < data_options->len; i++)
        data_options_put_in_corpus(record->data_options, description.name, data_options->pdata[i]);
}

void sweep_description_update_record(SweepRecord *record, const PreparedSweep *sweep, Shard shard)
{
    update_metadata(record->metadata, sweep, shard);
    if (!array_map_get_count(record->examples)) /* the earlier corpora had no finished job, and have been removed */
        g_ptr_array_set_size(record->corpora, 0);
    for (size_t i = 0; i < sweep->corpora->len; i++)
        add_corpus(record, sweep->corpora->pdata[i]);
    const GPtrArray *declarations = model_registry_get_declarations(sweep->config->registry);
    for (size_t i = 0; i < declarations->len; i++)
        model_declarations_put(record->declarations, declarations->pdata[i]);
}

void sweep_description_update_plan(SweepRecord *record, const Plan *plan, bool is_searching)
{
    g_ptr_array_unref(record->plan);
    record->plan = plan_create_entries(plan);
    g_array_set_size(record->assigned_ids, 0);
    for (size_t i = 0; record->metadata->shard.count && i < plan->job_count; i++)
        if (!plan->jobs[i].is_in_other_shard && !plan->jobs[i].is_deferred)
            g_array_append_val(record->assigned_ids, plan->jobs[i].id);
    record->metadata->is_searching = is_searching;
}

/* No job's id depends on these columns. The result is independent of their order. */
static uint64_t hash_slice_columns(const ArrayMap *examples)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < array_map_get_count(examples); i++) {
        const Array *array = array_map_get_array(examples, i);
        if (g_strrstr(array->name, "/all/" COLUMN_SLICE_PREFIX))
            hash += hash_add_bytes(hash_add_string(0, array->name), array->data, array->byte_count);
    }
    return hash;
}

uint64_t sweep_description_compute_hash(const SweepRecord *record)
{
    StringList attribute_names =
        STRING_LIST("by", "compare", "margin", "alpha", "test", "correction", "threshold_rule", "metric", "slices",
                    "display_names", "shard", "searching", "search", "version");
    g_autoptr(GString) text = g_string_new(nullptr);
    for (StringList name = attribute_names; *name; name++) {
        Value value;
        if (record_find_field(&SWEEP_METADATA_SCHEMA, record->metadata, *name, &value))
            value_append_text(g_string_append_c(text, '\n'), value);
    }
    for (size_t i = 0; i < record->declarations->len; i++)
        g_string_append(text, ((const ModelDeclaration *)record->declarations->pdata[i])->version);
    uint64_t hash = hash_add_string(0, text->str);
    hash = hash_add_bytes(hash, &record->metadata->max_seed_count, sizeof record->metadata->max_seed_count);
    hash += hash_slice_columns(record->examples);
    for (size_t i = 0; i < record->plan->len; i++) {
        const PlanEntry *entry = record->plan->pdata[i];
        hash = hash_add_bytes(hash_add_string(hash, entry->spec.id.text), &entry->is_dropped, sizeof entry->is_dropped);
        hash = hash_add_string(hash, job_spec_get_corpus(&entry->spec));
        for (StringList target = job_spec_get_targets(&entry->spec); *target; target++)
            hash = hash_add_string(hash, *target);
    }
    return hash;
}

#include "workflows/importer/stored_dataset.h"

#include "core/schema/hdf5_paths.h"

/* Returns a finished job of fold `fold_index` under the fold assignment of `planned_job`, or nullptr. */
static const JobResult *find_job_of_fold(const ResultStore *store, const JobSpec *planned_job, size_t fold_index)
{
    const GPtrArray *jobs = result_store_get_jobs(store);
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i];
        if (g_str_equal(job_spec_get_corpus(&job->spec), job_spec_get_corpus(planned_job)) &&
            job_spec_has_same_folds(&job->spec, planned_job) && (size_t)job->spec.fold_index == fold_index)
            return job;
    }
    return nullptr;
}

/* A results file stores the fold assignment only as the example indices of each job. */
static Status load_fold(ResultStore *store, const JobSpec *planned_job, size_t fold_index, Dataset *dataset, Error *err)
{
    const char *path = result_store_get_path(store);
    const JobResult *job = find_job_of_fold(store, planned_job, fold_index);
    if (!job)
        return INPUT_ERROR(err, "%s: no job of fold %zu has finished, so its pairs are unknown; finish the run first",
                           path, fold_index);
    for (Split split = SPLIT_DEV; split <= SPLIT_TEST; split++) {
        g_autoptr(ArrayMap) arrays = array_map_new();
        const char *name = string_intern_printf(PATH_EXAMPLE_INDICES "/%s", split_get_name(split));
        TRY(result_store_read_job_arrays(store, job->spec.id, STRING_LIST(name), arrays, err));
        const Array *indices;
        if (array_map_require_array(arrays, name, ARRAY_U32, ANY_EXTENT, 0, &indices, err) != STATUS_OK)
            return INPUT_ERROR(err, "%s: /" PATH_RUNS "/%s/%s; restore the file from a copy", path, job->spec.id.text,
                               err->message);
        if (!dataset_assign_split(dataset, fold_index, split, indices->data, indices->row_count))
            return INPUT_ERROR(err, "%s: /" PATH_RUNS "/%s/%s has an index outside /" PATH_ALL_EXAMPLES, path,
                               job->spec.id.text, indices->name);
    }
    return STATUS_OK;
}

Status stored_dataset_load(ResultStore *store, const char *corpus, Dataset **dataset, Error *err)
{
    const SweepRecord *sweep = result_store_get_sweep(store);
    if (sweep->metadata->shard.count)
        return INPUT_ERROR(err, "%s: the file contains only shard %s; merge the shards first",
                           result_store_get_path(store), shard_format_text(sweep->metadata->shard));
    const JobSpec *planned_job = sweep_record_find_first_job(sweep, corpus);
    size_t fold_count = (size_t)planned_job->fold_count;
    const InputRecord *input = input_records_find_in_corpus(sweep->inputs, corpus, INPUT_DATA, DATASET_INPUT_NAME);
    if (!sweep_record_find_examples(sweep, corpus, "all", "id"))
        return INPUT_ERROR(err, "%s: /%sall is missing; restore the file from a copy", result_store_get_path(store),
                           corpus_get_examples_prefix(corpus));
    g_autoptr(ArrayMap) examples = array_map_new();
    array_map_link_prefix(examples, PATH_EXAMPLES "/", sweep->examples, corpus_get_examples_prefix(corpus));
    g_autoptr(Dataset) new_dataset = dataset_new_from_examples(examples, input ? input->hash : (ContentId){},
                                                               sweep_record_get_classes(sweep, corpus), fold_count);
    for (size_t fold_index = 0; fold_index < fold_count; fold_index++)
        TRY(load_fold(store, planned_job, fold_index, new_dataset, err));
    *dataset = g_steal_pointer(&new_dataset);
    return STATUS_OK;
}

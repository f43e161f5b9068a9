#include "models/training/transfer.h"

#include "core/schema/hdf5_paths.h"
#include "models/training/corpus_scope.h"
#include "models/training/job_execution.h"
#include "models/training/vector_pool.h"

#define TARGET_ID_ARRAY "target/dataset_id"
#define TARGET_INDICES_ARRAY "target/pair_indices"

typedef struct Target {
    ArrayMap *scope_data;
    Dataset *dataset;
    const Array *pair_indices;
} Target;

static Target open_target(const JobSpec *spec, const char *name, const ArrayMap *shared_data)
{
    ArrayMap *scope_data =
        corpus_scope_open(shared_data, corpus_scope_get_transfer_prefix(job_spec_get_corpus(spec), name));
    ContentId id = content_id_from_string(array_get_string(array_map_find_array(scope_data, TARGET_ID_ARRAY), 0));
    return (Target){scope_data, dataset_new_from_shared_data(scope_data, id),
                    array_map_find_array(scope_data, TARGET_INDICES_ARRAY)};
}

static void target_clear(Target *target)
{
    dataset_free(target->dataset);
    array_map_free(target->scope_data);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

void transfer_export_target(const Dataset *dataset, const GArray *pair_indices, ArrayMap *scope_data)
{
    ContentId id = dataset_get_id(dataset);
    dataset_export_arrays(dataset, scope_data);
    array_map_put_strings(scope_data, TARGET_ID_ARRAY, STRING_LIST(id.text), 1);
    array_map_put_array(scope_data, TARGET_INDICES_ARRAY, ARRAY_U32, pair_indices->len, 0, pair_indices->data);
}

bool transfer_is_from_weights(const Model *model)
{
    return model->learner->predict != nullptr;
}

Dataset *transfer_extend_dataset(const JobSpec *spec, const Model *model, const Dataset *dataset,
                                 const ArrayMap *shared_data)
{
    Dataset *extended = nullptr;
    for (StringList name = job_spec_get_targets(spec); *name && !transfer_is_from_weights(model); name++) {
        g_auto(Target) target = open_target(spec, *name, shared_data);
        g_autoptr(Dataset) previous = extended;
        extended = dataset_append_test_pairs(previous ? previous : dataset, target.dataset, target.pair_indices,
                                             string_intern_printf("%s:", *name));
    }
    return extended;
}

static const char *get_predictions_path(const char *target)
{
    return string_intern_printf(PATH_PREDICTIONS "/%s", corpus_get_transfer_split_name(target));
}

/* Links the shared artifact of `job` from `artifact_data` into its shared data. It is validated because it may have
   been read from a results file. */
static Status link_artifact(Job *job, const ArrayMap *artifact_data, Error *err)
{
    const SharedArtifact *artifact = job->model->artifact;
    ContentId id = job_spec_get_input_id(job->spec, artifact->name);
    g_autoptr(ArrayMap) arrays = array_map_new();
    array_map_link_prefix(arrays, "", artifact_data, shared_array_get_path(id, ""));
    if (artifact->validate)
        TRY(artifact->validate(job, arrays, err));
    job_add_artifact(job, id, g_steal_pointer(&arrays));
    return STATUS_OK;
}

Status transfer_predict_target(const JobSpec *spec, const Model *model, const char *target, const char *results_path,
                               const ArrayMap *shared_data, const ArrayMap *artifact_data, ArrayMap *arrays, Error *err)
{
    g_auto(Target) opened = open_target(spec, target, shared_data);
    vector_pool_restore_job_table(spec, opened.scope_data);
    g_autoptr(Job) job = job_new_for_prediction(spec, model, opened.dataset, opened.scope_data);
    job->results_path = results_path;
    job->task_id = spec->id.text;
    if (model->artifact)
        TRY(link_artifact(job, artifact_data, err));
    job->test.pair_count = opened.pair_indices->row_count;
    for (size_t i = 0; i < job->test.pair_count; i++)
        job->test.pair_indices[i] = ((const uint32_t *)opened.pair_indices->data)[i];
    float *probabilities =
        array_map_allocate_array(arrays, get_predictions_path(target), ARRAY_F32, job->test.pair_count,
                                 job->task.is_binary ? 0 : job->task.class_count);
    TRY(model->learner->predict(job, arrays, probabilities, err));
    for (size_t i = 0; i < job->test.pair_count * classification_task_get_output_count(&job->task); i++)
        if (!(probabilities[i] >= 0 && probabilities[i] <= 1))
            return RUNTIME_ERROR(
                err, "a probability predicted for the corpus \"%s\" is NaN or not in [0, 1]; reduce rate", target);
    return STATUS_OK;
}

/* Divides predictions/test of `arrays`, from the extended dataset, among `job` and its targets. */
static void divide_test_predictions(const Job *job, const ArrayMap *shared_data, ArrayMap *arrays)
{
    Array all_rows = *array_map_find_array(arrays, PATH_PREDICTIONS "/test");
    size_t row_size = classification_task_get_output_count(&job->task), first_row = job->test.pair_count;
    array_map_put_array(arrays, PATH_PREDICTIONS "/test", ARRAY_F32, first_row, all_rows.column_count, all_rows.data);
    for (StringList name = job_spec_get_targets(job->spec); *name; name++) {
        g_auto(Target) target = open_target(job->spec, *name, shared_data);
        array_map_put_array(arrays, get_predictions_path(*name), ARRAY_F32, target.pair_indices->row_count,
                            all_rows.column_count, (const float *)all_rows.data + first_row * row_size);
        first_row += target.pair_indices->row_count;
    }
}

Status transfer_execute_job(const Job *job, const ArrayMap *shared_data, JobResult *result, ArrayMap *arrays,
                            Error *err)
{
    g_autoptr(Dataset) extended_dataset = transfer_extend_dataset(job->spec, job->model, job->dataset, shared_data);
    if (!extended_dataset) {
        TRY(job_execute(job, result, arrays, err));
        for (StringList target = job_spec_get_targets(job->spec); *target; target++)
            TRY(transfer_predict_target(job->spec, job->model, *target, job->results_path, shared_data,
                                        job->shared_data, arrays, err));
        return STATUS_OK;
    }
    g_autoptr(Job) subsets = job_new(job->spec, job->model, extended_dataset, job->shared_data);
    Job extended_job = *job;
    extended_job.dataset = extended_dataset;
    extended_job.pair_count = subsets->pair_count;
    extended_job.pair_splits = subsets->pair_splits;
    extended_job.test = subsets->test;
    TRY(job_execute(&extended_job, result, arrays, err));
    divide_test_predictions(job, shared_data, arrays);
    return job_compute_scores(job, result, arrays, err);
}

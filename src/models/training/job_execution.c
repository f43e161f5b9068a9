#include "models/training/job_execution.h"

#include "core/base/clock.h"
#include "core/schema/hdf5_paths.h"
#include "models/training/job_scores.h"

static float *allocate_predictions(const Job *job, Split split, ArrayMap *arrays)
{
    g_autofree char *name = g_strconcat(PATH_PREDICTIONS "/", split_get_name(split), nullptr);
    return array_map_allocate_array(arrays, name, ARRAY_F32, job_get_subset(job, split).pair_count,
                                    job->task.is_binary ? 0 : job->task.class_count);
}

/* Adds rows/SPLIT and ids/SPLIT, which identify the pair of each prediction. */
static void store_pair_identifiers(const Job *job, Split split, ArrayMap *arrays)
{
    Subset subset = job_get_subset(job, split);
    g_autofree const char **ids = g_new(const char *, subset.pair_count);
    for (size_t i = 0; i < subset.pair_count; i++)
        ids[i] = dataset_get_pair_id(job->dataset, subset.pair_indices[i]);
    g_autofree char *indices_name = g_strconcat(PATH_EXAMPLE_INDICES "/", split_get_name(split), nullptr);
    g_autofree char *ids_name = g_strconcat(PATH_EXAMPLE_IDS "/", split_get_name(split), nullptr);
    array_map_put_array(arrays, indices_name, ARRAY_U32, subset.pair_count, 0, subset.pair_indices);
    array_map_put_strings(arrays, ids_name, ids, subset.pair_count);
}

static bool has_valid_probabilities(const Array *predictions)
{
    const float *values = predictions->data;
    for (size_t i = 0; i < predictions->byte_count / sizeof(float); i++)
        if (!(values[i] >= 0 && values[i] <= 1))
            return false;
    return true;
}

Status job_compute_scores(const Job *job, JobResult *result, ArrayMap *arrays, Error *err)
{
    const Array *dev = array_map_find_array(arrays, PATH_PREDICTIONS "/dev");
    const Array *test = array_map_find_array(arrays, PATH_PREDICTIONS "/test");
    if ((dev && !has_valid_probabilities(dev)) || !has_valid_probabilities(test))
        return RUNTIME_ERROR(err, "training diverged: a predicted probability is NaN or not in [0, 1]; reduce rate");
    result->dev_f1 = dev ? 0 : NAN;
    job_scores_apply_rule(result, &job->task, (ThresholdRule){.kind = THRESHOLD_DEV},
                          dev ? (SplitPredictions){job->dev.labels, dev->data, dev->row_count} : (SplitPredictions){},
                          (SplitPredictions){job->test.labels, test->data, test->row_count});
    result->training_dev_f1 =
        job->model->learner->tunes_threshold || !dev
            ? result->dev_f1
            : metrics_compute_from_probabilities(&job->task, job->dev.labels, dev->data, dev->row_count, 0.5).f1;
    if (job->spec->fold_count) {
        store_pair_identifiers(job, SPLIT_DEV, arrays);
        store_pair_identifiers(job, SPLIT_TEST, arrays);
    }
    return STATUS_OK;
}

Status job_execute(const Job *job, JobResult *result, ArrayMap *arrays, Error *err)
{
    g_autoptr(Row) metrics = row_new();
    TrainingOutput output = {.arrays = arrays, .metrics = metrics};
    output.dev_probabilities = allocate_predictions(job, SPLIT_DEV, arrays);
    output.test_probabilities = allocate_predictions(job, SPLIT_TEST, arrays);

    double start_seconds = clock_get_seconds();
    TRY(job->model->learner->train(job, &output, err));
    result->train_seconds = clock_get_seconds() - start_seconds;

    result->epoch_count = (int64_t)output.epoch_count;
    result->best_epoch = (int64_t)output.best_epoch;
    result->example_count = (int64_t)output.example_count;
    row_set_fields(result->spec.fields, metrics);
    return job_compute_scores(job, result, arrays, err);
}

#include "results/evaluation/prediction_cache.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/schema/hdf5_paths.h"

constexpr uint8_t NO_PREDICTION = UINT8_MAX;

struct PredictionCache {
    const EvaluationInput *input;
    GHashTable
        *classes_by_jobs; /* owned uint8_t arrays, by the hash of a seed's JobResult pointers and the test corpus */
};

PredictionCache *prediction_cache_new(const EvaluationInput *input)
{
    PredictionCache *cache = g_new(PredictionCache, 1);
    *cache = (PredictionCache){input, g_hash_table_new_full(nullptr, nullptr, nullptr, g_free)};
    return cache;
}

void prediction_cache_free(PredictionCache *cache)
{
    if (!cache)
        return;
    g_hash_table_unref(cache->classes_by_jobs);
    g_free(cache);
}

/* Completes the message of `err`, which starts with the name of an array of `job`. */
static Status reject_job_array(const EvaluationInput *input, const JobResult *job, Error *err)
{
    return INPUT_ERROR(err, "%s: /" PATH_RUNS "/%s/%s; the file is corrupt, so run the sweep again with another --out",
                       input->path, job->spec.id.text, err->message);
}

/* Sets the elements of `predicted_classes` that the `arrays` of one job predict. The arrays are validated against
   `group`, since in an edited file /plan may disagree with /jobs, against which the store validated them. An error
   message starts with the name of an array. */
static Status classify_examples(const TestGroup *group, ArrayMap *arrays, double threshold, uint8_t *predicted_classes,
                                Error *err)
{
    const uint32_t *example_indices = group->test_split_indices;
    size_t prediction_count = group->test_split_count;
    if (group->test_set.fold_count) {
        const Array *indices;
        TRY(array_map_require_array(arrays, PATH_EXAMPLE_INDICES "/test", ARRAY_U32, ANY_EXTENT, 0, &indices, err));
        example_indices = indices->data;
        prediction_count = indices->row_count;
    }
    const ClassificationTask *task = &group->test_set.task;
    size_t output_count = classification_task_get_output_count(task);
    const Array *probabilities;
    TRY(array_map_require_array(arrays, PATH_PREDICTIONS "/test", ARRAY_F32, prediction_count, ANY_EXTENT,
                                &probabilities, err));
    if (MAX(probabilities->column_count, 1) != output_count)
        return INPUT_ERROR(err, PATH_PREDICTIONS "/test has %zu probabilities per pair, expected %zu",
                           MAX(probabilities->column_count, 1), output_count);

    size_t example_count = group->examples->senses->row_count;
    for (size_t i = 0; i < prediction_count; i++) {
        uint32_t example_index = example_indices[i];
        if (example_index >= example_count)
            return INPUT_ERROR(err,
                               PATH_EXAMPLE_INDICES "/test contains index %" PRIu32 ", but the corpus has %zu pairs",
                               example_index, example_count);
        uint32_t test_index = group->test_index_by_example[example_index];
        if (test_index == NOT_IN_TEST_SET)
            continue;
        if (predicted_classes[test_index] != NO_PREDICTION)
            return INPUT_ERROR(err,
                               PATH_EXAMPLE_INDICES "/test contains index %" PRIu32 ", which another fold also tests",
                               example_index);
        predicted_classes[test_index] =
            classification_task_predict_class(task, (const float *)probabilities->data + i * output_count, threshold);
    }
    return STATUS_OK;
}

/* With folds, the probabilities and thresholds of the folds' models are averaged, since each predicts every example. */
static Status read_transfer_seed(const EvaluationInput *input, const ModelSelection *selection, size_t seed_index,
                                 uint8_t *predicted_classes, Error *err)
{
    const TestGroup *group = selection->system->group;
    const ClassificationTask *task = &group->test_set.task;
    const char *split_name = corpus_get_transfer_split_name(group->test_corpus);
    size_t output_count = classification_task_get_output_count(task),
           value_count = group->test_split_count * output_count;
    g_autofree float *mean_probabilities = g_new0(float, value_count);
    double mean_threshold = 0;
    for (size_t fold_index = 0; fold_index < selection->fold_count; fold_index++) {
        const JobResult *job = model_selection_get_job(selection, seed_index, fold_index);
        g_autoptr(ArrayMap) arrays = array_map_new();
        TRY(input->read_predictions(input->reader_context, job, split_name, arrays, err));
        const Array *probabilities;
        if (array_map_require_array(arrays, string_intern_printf(PATH_PREDICTIONS "/%s", split_name), ARRAY_F32,
                                    group->test_split_count, task->is_binary ? 0 : output_count, &probabilities,
                                    err) != STATUS_OK)
            return reject_job_array(input, job, err);
        for (size_t i = 0; i < value_count; i++)
            mean_probabilities[i] += ((const float *)probabilities->data)[i] / (float)selection->fold_count;
        mean_threshold += job->threshold / (double)selection->fold_count;
    }
    for (size_t i = 0; i < group->test_split_count; i++) {
        uint32_t test_index = group->test_index_by_example[group->test_split_indices[i]];
        if (test_index != NOT_IN_TEST_SET)
            predicted_classes[test_index] =
                classification_task_predict_class(task, mean_probabilities + i * output_count, mean_threshold);
    }
    return STATUS_OK;
}

static Status read_seed(const EvaluationInput *input, const ModelSelection *selection, size_t seed_index,
                        uint8_t *predicted_classes, Error *err)
{
    const TestGroup *group = selection->system->group;
    if (group->is_transfer)
        return read_transfer_seed(input, selection, seed_index, predicted_classes, err);
    memset(predicted_classes, NO_PREDICTION, group->test_set.example_count);
    for (size_t fold_index = 0; fold_index < selection->fold_count; fold_index++) {
        const JobResult *job = model_selection_get_job(selection, seed_index, fold_index);
        g_autoptr(ArrayMap) arrays = array_map_new();
        TRY(input->read_predictions(input->reader_context, job, "test", arrays, err));
        if (classify_examples(group, arrays, job->threshold, predicted_classes, err) != STATUS_OK)
            return reject_job_array(input, job, err);
    }
    if (!memchr(predicted_classes, NO_PREDICTION, group->test_set.example_count))
        return STATUS_OK;
    error_set_message(err, PATH_EXAMPLE_INDICES "/test and the other folds of that seed do not cover every test pair");
    return reject_job_array(input, model_selection_get_job(selection, seed_index, 0), err);
}

Status prediction_cache_load_selection(PredictionCache *cache, ModelSelection *selection, Error *err)
{
    g_autofree const uint8_t **classes_by_seed = g_new(const uint8_t *, selection->seeds->len);
    for (size_t seed_index = 0; seed_index < selection->seeds->len; seed_index++) {
        void **jobs = selection->jobs->pdata + seed_index * selection->fold_count;
        void *key = (void *)hash_add_bytes(hash_add_string(0, selection->system->group->test_corpus), jobs,
                                           selection->fold_count * sizeof *jobs);
        classes_by_seed[seed_index] = g_hash_table_lookup(cache->classes_by_jobs, key);
        if (classes_by_seed[seed_index])
            continue;
        /* One extra byte, since g_malloc returns nullptr for an empty test set. */
        g_autofree uint8_t *predicted_classes = g_malloc(selection->system->group->test_set.example_count + 1);
        TRY(read_seed(cache->input, selection, seed_index, predicted_classes, err));
        classes_by_seed[seed_index] = predicted_classes;
        g_hash_table_insert(cache->classes_by_jobs, key, g_steal_pointer(&predicted_classes));
    }
    g_free(selection->predicted_classes);
    selection->predicted_classes = g_steal_pointer(&classes_by_seed);
    return STATUS_OK;
}

#include "models/japanese/model/svm_learner.h"

#include "models/japanese/model/feature_extractor.h"

/* The number of sparse features that are 1 in a typical pair of chat sentences. */
constexpr double TYPICAL_ACTIVE_FEATURE_COUNT = 25;

/* Each evaluated cost counts as one epoch. */
static void record_history(TrainingOutput *output, size_t best_cost_index, size_t train_pair_count)
{
    const Array *costs = array_map_find_array(output->arrays, "history/cost");
    output->epoch_count = costs->row_count;
    output->best_epoch = best_cost_index + 1;
    output->example_count = costs->row_count * train_pair_count;
    row_set_double(output->metrics, "best_cost", array_get_number(costs, best_cost_index));
}

static Status train_svm(const Job *job, TrainingOutput *output, Error *err)
{
    bool is_balanced = job_get_bool_setting(job, "balance");
    g_auto(Subset) balanced = is_balanced ? subset_sample_balanced(&job->train, (uint64_t)job->spec->seed) : (Subset){};
    const Subset *train = is_balanced ? &balanced : &job->train;

    g_autoptr(FeatureExtractor) extractor = feature_extractor_new(job);
    g_autoptr(FeatureMatrix) train_features = feature_extractor_extract(extractor, train);
    g_autoptr(FeatureMatrix) dev_features = feature_extractor_extract(extractor, &job->dev);
    SvmTrainingInput input = {.task = &job->task,
                              .train_features = train_features,
                              .dev_features = dev_features,
                              .train_labels = train->labels,
                              .dev_labels = job->dev.labels,
                              .cost = job_get_double_setting(job, "cost")};
    size_t best_cost_index;
    TRY(svm_train_weights(input, output->arrays, &best_cost_index, err));
    record_history(output, best_cost_index, train->pair_count);

    g_autoptr(FeatureMatrix) test_features = feature_extractor_extract(extractor, &job->test);
    TRY(svm_predict_probabilities(&job->task, output->arrays, dev_features, output->dev_probabilities, err));
    return svm_predict_probabilities(&job->task, output->arrays, test_features, output->test_probabilities, err);
}

static Status predict_with_svm(const Job *job, ArrayMap *weights, float *probabilities, Error *err)
{
    g_autoptr(FeatureExtractor) extractor = feature_extractor_new(job);
    g_autoptr(FeatureMatrix) features = feature_extractor_extract(extractor, &job->test);
    return svm_predict_probabilities(&job->task, weights, features, probabilities, err);
}

static ResourceEstimate estimate_svm_resources(const Job *job)
{
    FeatureWidths widths = feature_extractor_get_widths(job);
    double values_per_pair = (double)widths.dense_count + (widths.sparse_count ? TYPICAL_ACTIVE_FEATURE_COUNT : 0);
    double value_count = (double)job->train.pair_count * values_per_pair;
    size_t weight_count = classification_task_get_output_count(&job->task) * (widths.dense_count + widths.sparse_count);
    double weight_bytes = (double)(weight_count * sizeof(float));
    return (ResourceEstimate){.seconds = 5e-7 * value_count,
                              .weight_bytes = weight_bytes,
                              .memory_bytes = 24 * value_count + 20 * weight_bytes};
}

/* As in the paper, its method F (rae+pool+diff) is compared with every smaller SVM model. */
static bool is_compared_with(const Model *model, const Model *other)
{
    if (model->component_count == 3 && model_has_component(model, "pool") && model_has_component(model, "diff"))
        return other->learner == &SVM_LEARNER && other->component_count < model->component_count;
    return model_has_one_more_component(model, other);
}

const Learner SVM_LEARNER = {
    .name = "svm",
    .revision = 1,
    .train = train_svm,
    .predict = predict_with_svm,
    .estimate_resources = estimate_svm_resources,
    .is_compared_with = is_compared_with,
};

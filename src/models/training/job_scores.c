#include "models/training/job_scores.h"

void job_scores_apply_rule(JobResult *result, const ClassificationTask *task, ThresholdRule rule, SplitPredictions dev,
                           SplitPredictions test)
{
    double threshold = 0.5; /* separates labels, and is unused by a multi-class task */
    bool has_dev = job_result_has_dev_predictions(result);
    if (task->is_binary && !job_spec_predicts_labels(&result->spec)) {
        if (!has_dev && rule.kind == THRESHOLD_DEV)
            rule = (ThresholdRule){THRESHOLD_FIXED, threshold};
        threshold = rule.kind == THRESHOLD_FIXED
                        ? rule.value
                        : metrics_find_best_threshold(dev.labels, dev.probabilities, dev.example_count);
    }
    Metrics dev_metrics =
        has_dev ? metrics_compute_from_probabilities(task, dev.labels, dev.probabilities, dev.example_count, threshold)
                : (Metrics){.f1 = NAN, .accuracy = NAN};
    ClassificationTask test_task = *task;
    if (!result->spec.fold_count) /* the test splits of folds are pooled, and together have every class */
        classification_task_exclude_absent_classes(&test_task, test.labels, test.example_count);
    Metrics test_metrics =
        metrics_compute_from_probabilities(&test_task, test.labels, test.probabilities, test.example_count, threshold);
    result->threshold_rule = rule;
    result->threshold = threshold;
    result->dev_f1 = dev_metrics.f1;
    result->dev_accuracy = dev_metrics.accuracy;
    result->test_f1 = test_metrics.f1;
    result->test_precision = test_metrics.precision;
    result->test_recall = test_metrics.recall;
    result->test_accuracy = test_metrics.accuracy;
}

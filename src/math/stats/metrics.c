#include "math/stats/metrics.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

void class_counts_add_example(ClassCounts *counts, Label label, uint32_t predicted_class)
{
    uint32_t gold_class = label_get_gold_class(label, predicted_class);
    counts[predicted_class].predicted_count++;
    counts[gold_class].gold_count++;
    counts[gold_class].true_positive_count += gold_class == predicted_class;
}

static double divide_or_zero(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : 0;
}

Metrics metrics_compute_for_class(ClassCounts counts)
{
    return (Metrics){.f1 = divide_or_zero(2 * counts.true_positive_count, counts.predicted_count + counts.gold_count),
                     .precision = divide_or_zero(counts.true_positive_count, counts.predicted_count),
                     .recall = divide_or_zero(counts.true_positive_count, counts.gold_count)};
}

Metrics metrics_compute_from_counts(const ClassificationTask *task, const ClassCounts *counts)
{
    Metrics sum = {};
    double correct_count = 0, example_count = 0, scored_class_count = 0;
    for (size_t k = 0; k < task->class_count; k++) {
        correct_count += counts[k].true_positive_count;
        example_count += counts[k].gold_count;
        if (!classification_task_is_class_scored(task, k))
            continue;
        scored_class_count++;
        Metrics class_metrics = metrics_compute_for_class(counts[k]);
        sum.f1 += class_metrics.f1;
        sum.precision += class_metrics.precision;
        sum.recall += class_metrics.recall;
    }
    return (Metrics){.f1 = sum.f1 / scored_class_count,
                     .precision = sum.precision / scored_class_count,
                     .recall = sum.recall / scored_class_count,
                     .accuracy = divide_or_zero(correct_count, example_count)};
}

Metrics metrics_compute_from_probabilities(const ClassificationTask *task, const Label *labels,
                                           const float *probabilities, size_t example_count, double threshold)
{
    ClassCounts counts[MAX_CLASSES] = {};
    size_t output_count = classification_task_get_output_count(task);
    for (size_t i = 0; i < example_count; i++)
        class_counts_add_example(counts, labels[i],
                                 classification_task_predict_class(task, probabilities + i * output_count, threshold));
    return metrics_compute_from_counts(task, counts);
}

typedef struct RankedExample {
    float probability;
    bool is_positive;
} RankedExample;

static int compare_by_descending_probability(const void *a, const void *b)
{
    float x = ((const RankedExample *)a)->probability, y = ((const RankedExample *)b)->probability;
    return (x < y) - (x > y);
}

double metrics_find_best_threshold(const Label *labels, const float *probabilities, size_t example_count)
{
    if (!example_count)
        return 0.5;
    g_autofree RankedExample *ranked = g_new(RankedExample, example_count);
    ClassCounts counts = {};
    for (size_t i = 0; i < example_count; i++) {
        ranked[i] = (RankedExample){probabilities[i], labels[i].first_class == 1};
        counts.gold_count += ranked[i].is_positive;
    }
    qsort(ranked, example_count, sizeof *ranked, compare_by_descending_probability);

    double best_f1 = 0, best_threshold = 0.5;
    for (size_t i = 0; i < example_count; i++) {
        counts.predicted_count++;
        counts.true_positive_count += ranked[i].is_positive;
        double upper = ranked[i].probability;
        double lower = i + 1 < example_count ? ranked[i + 1].probability : upper > 0 ? 0 : -1;
        double threshold = (upper + lower) / 2, f1 = metrics_compute_for_class(counts).f1;
        bool is_better = f1 > best_f1 || (f1 == best_f1 && fabs(threshold - 0.5) < fabs(best_threshold - 0.5));
        if (lower < upper && is_better) {
            best_f1 = f1;
            best_threshold = threshold;
        }
    }
    return best_threshold;
}

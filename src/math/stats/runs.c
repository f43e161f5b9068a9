/* The counts of a run are one ClassCounts per class. Those of the random baseline are the number of predictions of each
   class, followed by `label_counts`: (class_count, class_count), where element (j, k) is the number of examples whose
   first class is j and whose gold classes include k. */
#include "math/stats/runs.h"

#include <glib.h>
#include <string.h>

constexpr size_t CLASS_COUNTS_WIDTH = sizeof(ClassCounts) / sizeof(double);

size_t runs_get_count_width(Runs runs)
{
    size_t class_count = runs.test_set->task.class_count;
    return class_count * (runs.is_random_baseline ? 1 + class_count : CLASS_COUNTS_WIDTH);
}

static void count_label(double *label_counts, size_t class_count, Label label)
{
    for (uint64_t mask = label.class_mask; mask; mask &= mask - 1)
        label_counts[label.first_class * class_count + (size_t)__builtin_ctzll(mask)]++;
}

void runs_accumulate_counts(Runs runs, size_t run_index, double *counts)
{
    const TestSet *test_set = runs.test_set;
    const uint8_t *predicted_classes = runs.predicted_classes[run_index];
    size_t count_width = runs_get_count_width(runs), class_count = test_set->task.class_count;
    for (size_t i = 0; i < test_set->example_count; i++) {
        if (runs.is_included && !runs.is_included[i])
            continue;
        double *document_counts = counts + test_set->document_indices[i] * count_width;
        if (runs.is_random_baseline) {
            document_counts[predicted_classes[i]]++;
            count_label(document_counts + class_count, class_count, test_set->labels[i]);
        } else {
            class_counts_add_example((ClassCounts *)document_counts, test_set->labels[i], predicted_classes[i]);
        }
    }
}

/* A random prediction is also correct if it matches any gold class. With one gold class per example, the resulting F1
   is 2rq / (r + q), for prediction rate r and class frequency q. */
static void compute_expected_counts(size_t class_count, const double *prediction_rates, const double *label_counts,
                                    ClassCounts *counts)
{
    double example_count = 0, rate_sum = 0;
    for (size_t k = 0; k < class_count; k++) {
        example_count += label_counts[k * class_count + k];
        rate_sum += prediction_rates[k];
    }
    double scale = rate_sum > 0 ? 1 / rate_sum : 0;
    for (size_t k = 0; k < class_count; k++) {
        double member_count = 0, false_negative_count = label_counts[k * class_count + k];
        for (size_t j = 0; j < class_count; j++) {
            member_count += label_counts[j * class_count + k];
            false_negative_count -= prediction_rates[j] * scale * label_counts[k * class_count + j];
        }
        double rate = prediction_rates[k] * scale;
        counts[k] = (ClassCounts){.true_positive_count = rate * member_count,
                                  .predicted_count = rate * example_count,
                                  .gold_count = rate * member_count + false_negative_count};
    }
}

void test_set_compute_random_baseline_counts(const TestSet *test_set, const double *prediction_rates,
                                             ClassCounts *counts)
{
    double label_counts[MAX_CLASSES * MAX_CLASSES] = {};
    for (size_t i = 0; i < test_set->example_count; i++)
        count_label(label_counts, test_set->task.class_count, test_set->labels[i]);
    compute_expected_counts(test_set->task.class_count, prediction_rates, label_counts, counts);
}

double runs_compute_score(Runs runs, const double *counts)
{
    const ClassificationTask *task = &runs.test_set->task;
    const ClassCounts *class_counts = (const ClassCounts *)counts;
    ClassCounts expected_counts[MAX_CLASSES];
    if (runs.is_random_baseline) {
        compute_expected_counts(task->class_count, counts, counts + task->class_count, expected_counts);
        class_counts = expected_counts;
    }
    if (runs.scored_class < task->class_count)
        return metrics_compute_for_class(class_counts[runs.scored_class]).f1;
    Metrics metrics = metrics_compute_from_counts(task, class_counts);
    return runs.test_set->is_scored_by_accuracy ? metrics.accuracy : metrics.f1;
}

void runs_compute_jackknife(Runs runs, double *scores, double *leave_one_out_scores)
{
    size_t count_width = runs_get_count_width(runs), document_count = runs.test_set->document_count;
    g_autofree double *counts = g_new(double, (document_count + 1) * count_width);
    double *total_counts = counts + document_count * count_width;
    for (size_t run_index = 0; run_index < runs.run_count; run_index++) {
        memset(counts, 0, (document_count + 1) * count_width * sizeof *counts);
        runs_accumulate_counts(runs, run_index, counts);
        for (size_t k = 0; k < document_count; k++)
            for (size_t j = 0; j < count_width; j++)
                total_counts[j] += counts[k * count_width + j];
        scores[run_index] = runs_compute_score(runs, total_counts);
        for (size_t k = 0; k < document_count; k++) {
            double *complement_counts = counts + k * count_width; /* overwrites the document's own counts */
            for (size_t j = 0; j < count_width; j++)
                complement_counts[j] = total_counts[j] - complement_counts[j];
            leave_one_out_scores[run_index * document_count + k] = runs_compute_score(runs, complement_counts);
        }
    }
}

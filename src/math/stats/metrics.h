/* Precision, recall, F1 and accuracy, from probabilities and gold labels. A ratio of 0/0 is defined as 0. */
#pragma once

#include "math/stats/classification_task.h"

/* The confusion counts of one class. They are doubles so that they can be expected values. */
typedef struct ClassCounts {
    double true_positive_count, predicted_count, gold_count;
} ClassCounts;

/* Each is in [0, 1]. */
typedef struct Metrics {
    double f1, precision, recall, accuracy;
} Metrics;

/* Adds one example to `counts`, which has one entry per class. */
void class_counts_add_example(ClassCounts *counts, Label label, uint32_t predicted_class);

/* Returns the F1, precision and recall of the class with these `counts`. The accuracy is 0. */
Metrics metrics_compute_for_class(ClassCounts counts);

/* Returns the metrics of the positive class for a binary `task`, else the macro average. `counts` has one entry per
   class. */
Metrics metrics_compute_from_counts(const ClassificationTask *task, const ClassCounts *counts);

/* Returns the same metrics for the classes that `probabilities` predict at `threshold`.
   labels: (example_count)   probabilities: (example_count, output count of `task`) */
Metrics metrics_compute_from_probabilities(const ClassificationTask *task, const Label *labels,
                                           const float *probabilities, size_t example_count, double threshold);

/* Returns the threshold that maximises F1 on a binary task. It is midway between two adjacent probabilities; of
   thresholds with equal F1, it is the nearest to 0.5.   labels, probabilities: (example_count) */
double metrics_find_best_threshold(const Label *labels, const float *probabilities, size_t example_count);

/* One system's runs on a test set. Scores are computed from per-document counts, so that documents can be omitted
   (jackknife) or resampled (bootstrap). */
#pragma once

#include "math/stats/metrics.h"

typedef struct TestSet {
    ClassificationTask task;
    size_t example_count, document_count;
    Label *labels;              /* (example_count) */
    uint32_t *document_indices; /* (example_count), each less than document_count */
    size_t fold_count;          /* 0 for a test split that no run was trained on */
    bool is_scored_by_accuracy; /* instead of F1 */
} TestSet;

/* As Runs.scored_class: the test set's own score, which is the positive class's F1, macro-F1 or accuracy. */
constexpr size_t ALL_CLASSES = MAX_CLASSES;

/* Borrows everything that it points to. */
typedef struct Runs {
    const TestSet *test_set;
    const uint8_t *const *predicted_classes; /* (run_count, example_count) */
    size_t run_count;
    size_t scored_class;     /* the class whose F1 is the score, or ALL_CLASSES */
    bool is_random_baseline; /* score a random classifier with each run's prediction rates instead of the run */
    const bool *is_included; /* (example_count): the examples that are scored; nullptr for all */
} Runs;

/* Returns the number of counts per document, `count_width` below. The counts of several documents are additive. */
size_t runs_get_count_width(Runs runs);

/* Adds the counts of run `run_index` to `counts`: (document_count, count_width). */
void runs_accumulate_counts(Runs runs, size_t run_index, double *counts);

/* Returns the score for `counts`: (count_width), summed over any set of documents. */
double runs_compute_score(Runs runs, const double *counts);

/* Sets `scores` (run_count) to each run's score, and `leave_one_out_scores` (run_count, document_count) to its score
   with each document omitted. */
void runs_compute_jackknife(Runs runs, double *scores, double *leave_one_out_scores);

/* Sets `counts` (class_count) to the expected counts of a random classifier that predicts each class in proportion to
   `prediction_rates` (class_count), independently of the example. */
void test_set_compute_random_baseline_counts(const TestSet *test_set, const double *prediction_rates,
                                             ClassCounts *counts);

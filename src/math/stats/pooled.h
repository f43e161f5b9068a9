/* One comparison over several test sets that share no documents. docs/statistics.md has the formulas. */
#pragma once

#include "math/stats/two_way.h"

/* Returns the two-way estimate of the unweighted mean of A - B over `corpus_count` test sets. `a` and `b`
   (corpus_count) have each system's runs, at the same seeds on every test set; if `is_paired`, both systems have the
   same seeds. Sets `a_scores` and `b_scores` (run_count) to each seed's mean over the test sets, and
   `corpus_differences` (corpus_count) to A - B on each. */
TwoWayEstimate pooled_estimate_difference(const Runs *a, const Runs *b, size_t corpus_count, bool is_paired,
                                          double *a_scores, double *b_scores, double *corpus_differences);

/* The random-effects test, which treats the corpora as a sample: the t-test of `corpus_differences` (corpus_count). */
TestResult pooled_run_random_effects_test(const double *corpus_differences, size_t corpus_count,
                                          TestParameters parameters);

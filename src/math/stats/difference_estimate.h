/* Tests based on Student's t distribution: paired, Welch's, and any other sum of independent variances. */
#pragma once

#include "math/stats/test_result.h"

/* One source of variance in an estimated difference. */
typedef struct VarianceComponent {
    double variance;    /* its contribution to the variance of the difference */
    size_t sample_size; /* the number of observations that `variance` is estimated from */
} VarianceComponent;

/* Returns the term of `component`, times `factor`, in the denominator of Satterthwaite's degrees of freedom. */
double variance_component_weight_square(VarianceComponent component, double factor);
/* Returns what `component`, the variance of a mean, would be with `sample_size` observations. */
VarianceComponent variance_component_resize_sample(VarianceComponent component, size_t sample_size);

typedef struct DifferenceEstimate {
    double difference;          /* A - B */
    VarianceComponent seeds[2]; /* paired: [0] is that of the differences; unpaired: those of A and of B */
    VarianceComponent documents;
} DifferenceEstimate;

/* Returns the estimate for `differences`, which has A - B for each seed. */
DifferenceEstimate difference_estimate_compute_paired(const double *differences, size_t difference_count);

/* Returns the estimate for the independent samples `a_scores` and `b_scores`. */
DifferenceEstimate difference_estimate_compute_unpaired(const double *a_scores, size_t a_count, const double *b_scores,
                                                        size_t b_count);

/* Tests `estimate` against 0, and for equivalence if parameters.margin > 0. The variance components are summed, with
   Satterthwaite's degrees of freedom. The statistic is t. */
TestResult difference_estimate_run_t_test(DifferenceEstimate estimate, TestParameters parameters);

/* As sampling_distribution_find_seed_count. Returns NaN without a margin or without variance over seeds. */
double difference_estimate_compute_required_seeds(DifferenceEstimate estimate, TestParameters parameters);

/* The scaled t distribution of an estimate's error, and the test, interval and power that follow from it. */
#pragma once

#include "math/stats/test_result.h"

typedef struct SamplingDistribution {
    double standard_error, degrees_of_freedom;
} SamplingDistribution;

/* Returns the distribution that the estimate `context` predicts for `seed_count` seeds. */
typedef SamplingDistribution (*DistributionProjector)(const void *context, size_t seed_count);

/* Returns the half-width of the 1 - `alpha` interval. */
double sampling_distribution_compute_half_width(SamplingDistribution distribution, double alpha);

/* Tests `difference` against 0, and for equivalence if parameters.margin > 0. The statistic is t. If the standard error
   is 0, the result is defined only for a difference of 0. */
TestResult sampling_distribution_run_t_test(SamplingDistribution distribution, double difference,
                                            TestParameters parameters);

/* Returns the minimum number of seeds, at least 2, that detects a true difference of parameters.margin with power 0.8
   at the level alpha / family_size, or infinity if there is none. */
double sampling_distribution_find_seed_count(DistributionProjector project, const void *context,
                                             TestParameters parameters);

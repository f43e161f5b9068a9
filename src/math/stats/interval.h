/* 95% confidence intervals for proportions and means of clustered observations, such as the pairs of a document. */
#pragma once

#include <stddef.h>

/* An undefined field is NaN. */
typedef struct Interval {
    double value, low, high;
} Interval;

/* The totals of one cluster's observations. A cluster without observations is ignored. */
typedef struct ClusterTotal {
    double sum, observation_count;
} ClusterTotal;

/* Returns the totals over all `clusters`. */
ClusterTotal interval_sum_clusters(const ClusterTotal *clusters, size_t cluster_count);

/* Returns the exact Clopper-Pearson interval of success_count / trial_count. The counts need not be integers. */
Interval interval_estimate_proportion(double success_count, double trial_count);

/* Returns the Clopper-Pearson interval at the effective sample size from the jackknife over `clusters`, which is
   limited to the actual sample size (Korn and Graubard 1998). Each observation is 0 or 1. */
Interval interval_estimate_clustered_proportion(const ClusterTotal *clusters, size_t cluster_count);

/* Returns the interval of a - b from the intervals `a` and `b` (Newcombe 1998). */
Interval interval_estimate_difference(Interval a, Interval b);

/* Returns the t interval of the mean, from the jackknife variance over `clusters` plus that over `seeds`, which groups
   the same observations by seed. `seed_count` may be 0. */
Interval interval_estimate_clustered_mean(const ClusterTotal *clusters, size_t cluster_count, const ClusterTotal *seeds,
                                          size_t seed_count);

#include "math/stats/interval.h"

#include "math/stats/distributions.h"

#include "math/stats/difference_estimate.h"

constexpr double ALPHA = 0.05;

ClusterTotal interval_sum_clusters(const ClusterTotal *clusters, size_t cluster_count)
{
    ClusterTotal total = {};
    for (size_t i = 0; i < cluster_count; i++) {
        total.sum += clusters[i].sum;
        total.observation_count += clusters[i].observation_count;
    }
    return total;
}

/* Returns the leave-one-cluster-out variance of the mean observation, accumulated by Welford's algorithm. */
static VarianceComponent compute_jackknife_variance(const ClusterTotal *clusters, size_t cluster_count)
{
    ClusterTotal total = interval_sum_clusters(clusters, cluster_count);
    double mean = 0, sum_of_squares = 0;
    size_t sample_size = 0;
    for (size_t i = 0; i < cluster_count; i++) {
        ClusterTotal cluster = clusters[i];
        if (cluster.observation_count == 0 || cluster.observation_count == total.observation_count)
            continue;
        double leave_one_out = (total.sum - cluster.sum) / (total.observation_count - cluster.observation_count);
        double deviation = leave_one_out - mean;
        mean += deviation / (double)++sample_size;
        sum_of_squares += deviation * (leave_one_out - mean);
    }
    return (VarianceComponent){sample_size ? sum_of_squares * (double)(sample_size - 1) / (double)sample_size : 0,
                               sample_size};
}

Interval interval_estimate_proportion(double success_count, double trial_count)
{
    if (trial_count == 0)
        return (Interval){NAN, NAN, NAN};
    double failure_count = trial_count - success_count;
    return (Interval){
        .value = success_count / trial_count,
        .low = success_count > 0 ? beta_compute_lower_quantile(ALPHA / 2, success_count, failure_count + 1) : 0,
        .high = success_count < trial_count
                    ? beta_compute_lower_quantile(1 - ALPHA / 2, success_count + 1, failure_count)
                    : 1};
}

Interval interval_estimate_clustered_proportion(const ClusterTotal *clusters, size_t cluster_count)
{
    ClusterTotal total = interval_sum_clusters(clusters, cluster_count);
    double proportion = total.sum / total.observation_count;
    double variance = compute_jackknife_variance(clusters, cluster_count).variance;
    double effective_size = variance > 0 ? fmin(total.observation_count, proportion * (1 - proportion) / variance)
                                         : total.observation_count;
    return interval_estimate_proportion(proportion * effective_size, effective_size);
}

Interval interval_estimate_difference(Interval a, Interval b)
{
    double difference = a.value - b.value;
    return (Interval){difference, difference - hypot(a.value - a.low, b.high - b.value),
                      difference + hypot(a.high - a.value, b.value - b.low)};
}

Interval interval_estimate_clustered_mean(const ClusterTotal *clusters, size_t cluster_count, const ClusterTotal *seeds,
                                          size_t seed_count)
{
    ClusterTotal total = interval_sum_clusters(clusters, cluster_count);
    DifferenceEstimate estimate = {.difference = total.sum / total.observation_count,
                                   .seeds = {compute_jackknife_variance(seeds, seed_count)},
                                   .documents = compute_jackknife_variance(clusters, cluster_count)};
    if (estimate.documents.sample_size < 2)
        return (Interval){estimate.difference, NAN, NAN};
    TestResult result = difference_estimate_run_t_test(estimate, (TestParameters){.alpha = ALPHA, .family_size = 1});
    return (Interval){result.difference, result.low, result.high};
}

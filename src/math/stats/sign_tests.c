#include "math/stats/sign_tests.h"

#include <glib.h>
#include <stdlib.h>

#include "math/stats/distributions.h"
#include "math/stats/sample.h"

/* The numbers of non-zero differences up to which each test is exact. */
constexpr size_t MAX_EXACT_SIGN_FLIP_SIZE = 20;
constexpr size_t MAX_EXACT_WILCOXON_SIZE = 500;

static double *copy_nonzero_differences(const double *differences, size_t difference_count, size_t *nonzero_count)
{
    double *values = g_new(double, difference_count);
    *nonzero_count = 0;
    for (size_t i = 0; i < difference_count; i++)
        if (sample_get_sign(differences[i]))
            values[(*nonzero_count)++] = differences[i];
    return values;
}

/* Returns the number of sign assignments to `values` for which |partial_sum + their sum| >= min_magnitude. */
static size_t count_extreme_sums(const double *values, size_t value_count, double partial_sum, double min_magnitude)
{
    if (!value_count)
        return fabs(partial_sum) >= min_magnitude;
    return count_extreme_sums(values + 1, value_count - 1, partial_sum + *values, min_magnitude) +
           count_extreme_sums(values + 1, value_count - 1, partial_sum - *values, min_magnitude);
}

TestResult sign_tests_run_sign_flip(const double *differences, size_t difference_count, TestParameters parameters)
{
    TestResult result = test_result_make_undefined(sample_compute_mean(differences, difference_count));
    if (difference_count < 2)
        return result;
    size_t nonzero_count;
    g_autofree double *values = copy_nonzero_differences(differences, difference_count, &nonzero_count);
    double min_magnitude = (fabs(result.difference) - TIE_TOLERANCE) * (double)difference_count;
    if (nonzero_count <= MAX_EXACT_SIGN_FLIP_SIZE) {
        result.p_value =
            ldexp((double)count_extreme_sums(values, nonzero_count, 0, min_magnitude), -(int)nonzero_count);
        return result;
    }
    size_t resample_count = test_parameters_get_resample_count(parameters), extreme_count = 0;
    for (size_t r = 0; r < resample_count; r++) {
        double sum = 0;
        for (size_t i = 0; i < nonzero_count; i++)
            sum += (1 - 2 * (double)random_draw_index(&parameters.random, 2)) * values[i];
        extreme_count += fabs(sum) >= min_magnitude;
    }
    result.p_value = (double)(extreme_count + 1) / (double)(resample_count + 1);
    return result;
}

static int compare_by_magnitude(const void *a, const void *b)
{
    double x = fabs(*(const double *)a), y = fabs(*(const double *)b);
    return (x > y) - (x < y);
}

/* Returns the probability that the sum of a uniformly random subset of `ranks` is <= max_sum. */
static double compute_rank_sum_cdf(const size_t *ranks, size_t rank_count, size_t max_sum)
{
    if (rank_count > MAX_EXACT_WILCOXON_SIZE) {
        double mean = 0, variance = 0;
        for (size_t i = 0; i < rank_count; i++) {
            mean += (double)ranks[i] / 2;
            variance += (double)(ranks[i] * ranks[i]) / 4;
        }
        return normal_compute_upper_tail((mean - (double)max_sum) / sqrt(variance));
    }
    g_autofree double *subset_counts = g_new0(double, max_sum + 1); /* indexed by the subset's sum */
    subset_counts[0] = 1;
    for (size_t i = 0; i < rank_count; i++)
        for (size_t sum = max_sum; sum >= ranks[i]; sum--)
            subset_counts[sum] += subset_counts[sum - ranks[i]];
    return ldexp(sample_compute_mean(subset_counts, max_sum + 1) * (double)(max_sum + 1), -(int)rank_count);
}

TestResult sign_tests_run_wilcoxon(const double *differences, size_t difference_count)
{
    TestResult result = test_result_make_undefined(sample_compute_mean(differences, difference_count));
    if (difference_count < 2)
        return result;
    size_t nonzero_count, positive_sum = 0;
    g_autofree double *values = copy_nonzero_differences(differences, difference_count, &nonzero_count);
    qsort(values, nonzero_count, sizeof *values, compare_by_magnitude);

    /* Ranks are doubled, so that the mean rank of a group of ties is an integer. */
    g_autofree size_t *ranks = g_new0(size_t, difference_count);
    for (size_t start = 0, end = 0; start < nonzero_count; start = end) {
        while (end < nonzero_count && !sample_get_sign(fabs(values[end]) - fabs(values[start])))
            end++;
        for (size_t i = start; i < end; i++) {
            ranks[i] = start + end + 1;
            positive_sum += values[i] > 0 ? ranks[i] : 0;
        }
    }
    size_t negative_sum = nonzero_count * (nonzero_count + 1) - positive_sum;
    result.statistic = (double)positive_sum / 2;
    result.p_value = fmin(1, 2 * compute_rank_sum_cdf(ranks, nonzero_count, MIN(positive_sum, negative_sum)));
    return result;
}

size_t sign_tests_get_min_seed_count(TestParameters parameters)
{
    return (size_t)ceil(log2(2 * (double)parameters.family_size / parameters.alpha));
}

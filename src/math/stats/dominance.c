#include "math/stats/dominance.h"

#include <glib.h>
#include <string.h>

#include "math/stats/distributions.h"
#include "math/stats/sample.h"

TestResult dominance_test_outperformance(const double *differences, size_t difference_count, TestParameters parameters)
{
    TestResult result = test_result_make_undefined(sample_compute_mean(differences, difference_count));
    if (difference_count < 2)
        return result;
    g_autofree double *indicators = g_new(double, difference_count); /* 1 if A > B, 1/2 for a tie, else 0 */
    for (size_t i = 0; i < difference_count; i++)
        indicators[i] = (1 + sample_get_sign(differences[i])) / 2.0;
    size_t resample_count = test_parameters_get_resample_count(parameters);
    g_autofree double *proportions = g_new(double, resample_count);
    for (size_t r = 0; r < resample_count; r++) {
        double sum = 0;
        for (size_t i = 0; i < difference_count; i++)
            sum += indicators[random_draw_index(&parameters.random, difference_count)];
        proportions[r] = sum / (double)difference_count;
    }
    sample_sort_values(proportions, resample_count);
    result.statistic = sample_compute_mean(indicators, difference_count);
    result.statistic_low = sample_compute_quantile(proportions, resample_count, parameters.alpha / 2);
    result.statistic_high = sample_compute_quantile(proportions, resample_count, 1 - parameters.alpha / 2);
    return result;
}

/* `a` and `b` are sorted. Their quantile functions are step functions, so the integrals are sums, in units of
   1 / (a_count b_count). */
static double compute_violation_ratio(const double *a, size_t a_count, const double *b, size_t b_count)
{
    double violation_area = 0, total_area = 0;
    for (size_t i = 0, j = 0, start = 0; i < a_count && j < b_count;) {
        size_t a_end = (i + 1) * b_count, b_end = (j + 1) * a_count, end = MIN(a_end, b_end);
        double difference = b[j] - a[i];
        double area = sample_get_sign(difference) ? difference * difference * (double)(end - start) : 0;
        total_area += area;
        violation_area += difference > 0 ? area : 0;
        start = end;
        i += end == a_end;
        j += end == b_end;
    }
    return total_area > 0 ? violation_area / total_area : 0.5;
}

static double *copy_sorted_values(const double *values, size_t value_count)
{
    double *copy = g_memdup2(values, value_count * sizeof *values);
    sample_sort_values(copy, value_count);
    return copy;
}

/* Counting the draws of each value yields a sorted `resample` without sorting.   draw_counts: (value_count) */
static void draw_sorted_resample(double *resample, const double *sorted_values, size_t value_count,
                                 uint32_t *draw_counts, Random *random)
{
    memset(draw_counts, 0, value_count * sizeof *draw_counts);
    for (size_t i = 0; i < value_count; i++)
        draw_counts[random_draw_index(random, value_count)]++;
    for (size_t i = 0; i < value_count; i++)
        for (uint32_t k = 0; k < draw_counts[i]; k++)
            *resample++ = sorted_values[i];
}

TestResult dominance_test_stochastic_order(const double *a_scores, size_t a_count, const double *b_scores,
                                           size_t b_count, TestParameters parameters)
{
    TestResult result =
        test_result_make_undefined(sample_compute_mean(a_scores, a_count) - sample_compute_mean(b_scores, b_count));
    if (a_count < 2 || b_count < 2)
        return result;
    size_t resample_count = test_parameters_get_resample_count(parameters);
    g_autofree double *a_sorted = copy_sorted_values(a_scores, a_count);
    g_autofree double *b_sorted = copy_sorted_values(b_scores, b_count);
    g_autofree double *a_resample = g_new0(double, a_count), *b_resample = g_new0(double, b_count);
    g_autofree double *ratios = g_new(double, resample_count);
    g_autofree uint32_t *draw_counts = g_new(uint32_t, MAX(a_count, b_count));
    for (size_t r = 0; r < resample_count; r++) {
        draw_sorted_resample(a_resample, a_sorted, a_count, draw_counts, &parameters.random);
        draw_sorted_resample(b_resample, b_sorted, b_count, draw_counts, &parameters.random);
        ratios[r] = compute_violation_ratio(a_resample, a_count, b_resample, b_count);
    }
    double z = normal_compute_upper_quantile(parameters.alpha / (double)parameters.family_size);
    double half_width = z * sqrt(sample_compute_variance(ratios, resample_count));
    result.statistic = compute_violation_ratio(a_sorted, a_count, b_sorted, b_count);
    result.statistic_low = fmax(result.statistic - half_width, 0);
    result.statistic_high = fmin(result.statistic + half_width, 1);
    return result;
}

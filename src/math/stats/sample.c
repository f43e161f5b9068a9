#include "math/stats/sample.h"

#include <math.h>
#include <stdlib.h>

double sample_compute_mean(const double *values, size_t value_count)
{
    double sum = 0;
    for (size_t i = 0; i < value_count; i++)
        sum += values[i];
    return value_count ? sum / (double)value_count : NAN;
}

double sample_compute_variance(const double *values, size_t value_count)
{
    if (value_count < 2)
        return NAN;
    double mean = sample_compute_mean(values, value_count), sum_of_squares = 0, min = values[0], max = values[0];
    for (size_t i = 0; i < value_count; i++) {
        sum_of_squares += (values[i] - mean) * (values[i] - mean);
        min = values[i] < min ? values[i] : min;
        max = values[i] > max ? values[i] : max;
    }
    return sample_get_sign(max - min) ? sum_of_squares / (double)(value_count - 1) : 0;
}

static int compare_by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void sample_sort_values(double *values, size_t value_count)
{
    if (value_count)
        qsort(values, value_count, sizeof *values, compare_by_value);
}

double sample_compute_quantile(const double *sorted_values, size_t value_count, double probability)
{
    double position = probability * (double)(value_count - 1);
    size_t lower = (size_t)position, upper = lower + 1 < value_count ? lower + 1 : lower;
    return sorted_values[lower] + (position - (double)lower) * (sorted_values[upper] - sorted_values[lower]);
}

double sample_compute_expected_max(const double *sorted_values, size_t value_count, size_t draw_count)
{
    /* Sums from the largest value down, until the probability of a still smaller maximum is below rounding error. */
    double expectation = 0, cdf = 1;
    for (size_t i = value_count; i-- > 0 && cdf > 1e-18;) {
        double lower_cdf = pow((double)i / (double)value_count, (double)draw_count);
        expectation += sorted_values[i] * (cdf - lower_cdf);
        cdf = lower_cdf;
    }
    return expectation;
}

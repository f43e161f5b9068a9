/* Descriptive statistics of a sample of scores. An undefined statistic is NaN. */
#pragma once

#include <stddef.h>

/* Scores, differences and resampled means that differ by no more than this are tied: (x + 0.1) - x is not constant in
   floating point. */
constexpr double TIE_TOLERANCE = 1e-12;

/* Returns the sign of `difference` as -1, 0 or 1, where 0 means within TIE_TOLERANCE of zero. */
static inline int sample_get_sign(double difference)
{
    return (difference > TIE_TOLERANCE) - (difference < -TIE_TOLERANCE);
}

/* Returns the mean of `values`. */
double sample_compute_mean(const double *values, size_t value_count);

/* Returns the variance of `values` with divisor value_count - 1; exactly 0 if all values are tied. */
double sample_compute_variance(const double *values, size_t value_count);

/* Sorts `values` in ascending order. */
void sample_sort_values(double *values, size_t value_count);

/* Returns the quantile of `sorted_values` at `probability` (in [0, 1]), by linear interpolation. Requires
   value_count > 0. */
double sample_compute_quantile(const double *sorted_values, size_t value_count, double probability);

/* Returns the expected maximum of `draw_count` draws with replacement from `sorted_values` (Dodge et al. 2019). */
double sample_compute_expected_max(const double *sorted_values, size_t value_count, size_t draw_count);

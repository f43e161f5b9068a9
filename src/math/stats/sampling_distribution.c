#include "math/stats/sampling_distribution.h"

#include <math.h>

#include "math/stats/distributions.h"

#include "math/stats/sample.h"

constexpr double TARGET_POWER = 0.8;
/* Represents "infinitely many" in the search for the required number of seeds. */
constexpr size_t MAX_SEED_COUNT = 1 << 30;

static double compute_upper_tail(double t, SamplingDistribution distribution)
{
    return student_t_compute_upper_tail(t, distribution.degrees_of_freedom);
}

static double compute_critical_value(double upper_tail, SamplingDistribution distribution)
{
    return student_t_compute_upper_quantile(upper_tail, distribution.degrees_of_freedom);
}

double sampling_distribution_compute_half_width(SamplingDistribution distribution, double alpha)
{
    if (distribution.standard_error == 0)
        return 0;
    return compute_critical_value(alpha / 2, distribution) * distribution.standard_error;
}

TestResult sampling_distribution_run_t_test(SamplingDistribution distribution, double difference,
                                            TestParameters parameters)
{
    TestResult result = test_result_make_undefined(difference);
    if (isnan(difference))
        return result;
    if (distribution.standard_error == 0) {
        if (!sample_get_sign(difference)) {
            result.difference = result.low = result.high = 0;
            result.p_value = 1;
        }
        return result;
    }
    double half_width = sampling_distribution_compute_half_width(distribution, parameters.alpha);
    result.low = difference - half_width;
    result.high = difference + half_width;
    result.statistic = difference / distribution.standard_error;
    result.p_value = 2 * compute_upper_tail(fabs(result.statistic), distribution);
    if (parameters.margin > 0)
        result.equivalence_p_value =
            compute_upper_tail((parameters.margin - fabs(difference)) / distribution.standard_error, distribution);
    return result;
}

static bool has_target_power(SamplingDistribution distribution, TestParameters parameters)
{
    if (distribution.standard_error == 0)
        return true;
    double critical_value = compute_critical_value(parameters.alpha / (double)parameters.family_size / 2, distribution);
    double noncentrality = parameters.margin / distribution.standard_error;
    double power = noncentral_t_compute_upper_tail(critical_value, distribution.degrees_of_freedom, noncentrality) +
                   noncentral_t_compute_upper_tail(critical_value, distribution.degrees_of_freedom, -noncentrality);
    return power >= TARGET_POWER;
}

double sampling_distribution_find_seed_count(DistributionProjector project, const void *context,
                                             TestParameters parameters)
{
    /* Exponential search, then bisection. */
    size_t insufficient_count = 1, sufficient_count = 2;
    for (; !has_target_power(project(context, sufficient_count), parameters); sufficient_count *= 2) {
        if (sufficient_count == MAX_SEED_COUNT)
            return INFINITY;
        insufficient_count = sufficient_count;
    }
    while (sufficient_count - insufficient_count > 1) {
        size_t midpoint = (insufficient_count + sufficient_count) / 2;
        if (has_target_power(project(context, midpoint), parameters))
            sufficient_count = midpoint;
        else
            insufficient_count = midpoint;
    }
    return (double)sufficient_count;
}

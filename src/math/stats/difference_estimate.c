#include "math/stats/difference_estimate.h"

#include "math/stats/sample.h"
#include "math/stats/sampling_distribution.h"

double variance_component_weight_square(VarianceComponent component, double factor)
{
    double variance = factor * component.variance;
    return component.sample_size > 1 ? variance * variance / (double)(component.sample_size - 1) : 0;
}

VarianceComponent variance_component_resize_sample(VarianceComponent component, size_t sample_size)
{
    return (VarianceComponent){component.variance * (double)component.sample_size / (double)sample_size, sample_size};
}

static VarianceComponent compute_variance_of_mean(const double *values, size_t value_count)
{
    return (VarianceComponent){value_count > 1 ? sample_compute_variance(values, value_count) / (double)value_count : 0,
                               value_count};
}

DifferenceEstimate difference_estimate_compute_paired(const double *differences, size_t difference_count)
{
    return (DifferenceEstimate){.difference = sample_compute_mean(differences, difference_count),
                                .seeds = {compute_variance_of_mean(differences, difference_count)}};
}

DifferenceEstimate difference_estimate_compute_unpaired(const double *a_scores, size_t a_count, const double *b_scores,
                                                        size_t b_count)
{
    return (DifferenceEstimate){
        .difference = sample_compute_mean(a_scores, a_count) - sample_compute_mean(b_scores, b_count),
        .seeds = {compute_variance_of_mean(a_scores, a_count), compute_variance_of_mean(b_scores, b_count)}};
}

/* Sums the variance components of `estimate`, with Satterthwaite's approximation to the degrees of freedom. */
static SamplingDistribution combine_variance_components(DifferenceEstimate estimate)
{
    VarianceComponent components[] = {estimate.seeds[0], estimate.seeds[1], estimate.documents};
    double variance = 0, denominator = 0;
    for (const VarianceComponent *component = components; component != components + 3; component++) {
        variance += component->sample_size > 1 ? component->variance : 0;
        denominator += variance_component_weight_square(*component, 1);
    }
    return (SamplingDistribution){sqrt(variance), variance * variance / denominator};
}

TestResult difference_estimate_run_t_test(DifferenceEstimate estimate, TestParameters parameters)
{
    bool has_document_variance = estimate.documents.sample_size > 1;
    bool has_seed_variance = estimate.seeds[0].sample_size > 1 && estimate.seeds[1].sample_size != 1;
    if (!has_document_variance && !has_seed_variance)
        return test_result_make_undefined(estimate.difference);
    return sampling_distribution_run_t_test(combine_variance_components(estimate), estimate.difference, parameters);
}

/* Returns the distribution that the DifferenceEstimate `context` predicts for `seed_count` seeds. */
static SamplingDistribution project_distribution(const void *context, size_t seed_count)
{
    DifferenceEstimate estimate = *(const DifferenceEstimate *)context;
    for (VarianceComponent *component = estimate.seeds; component != estimate.seeds + 2; component++)
        *component = variance_component_resize_sample(*component, seed_count);
    return combine_variance_components(estimate);
}

double difference_estimate_compute_required_seeds(DifferenceEstimate estimate, TestParameters parameters)
{
    if (parameters.margin == 0 || estimate.seeds[0].variance + estimate.seeds[1].variance == 0)
        return NAN;
    return sampling_distribution_find_seed_count(project_distribution, &estimate, parameters);
}

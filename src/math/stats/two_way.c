#include "math/stats/two_way.h"

#include <glib.h>

#include "math/stats/sample.h"
#include "math/stats/sampling_distribution.h"

/* Under cross-validation a document contributes variance twice: as test data, and as training data for the other folds.
   The jackknife measures only the first. If the data has no signal the second is equally large, since document i
   influences the predictions on j as much as j influences those on i. */
constexpr double FOLD_VARIANCE_FACTOR = 2;

/* Returns the jackknife variance for `leave_one_out` (document_count). */
static double compute_jackknife_variance(const double *leave_one_out, size_t document_count)
{
    double m = (double)document_count;
    return (m - 1) * (m - 1) / m * sample_compute_variance(leave_one_out, document_count);
}

/* Adds `sign` times the mean over runs of `leave_one_out` (run_count, document_count) to `sums` (document_count), and
   returns the variance of that mean which is due to the run-by-document interaction. Overwrites `leave_one_out`. */
static double separate_interaction(double *leave_one_out, size_t run_count, size_t document_count, double sign,
                                   double *sums)
{
    double n = (double)run_count, residual_variance = 0;
    g_autofree double *means = g_new0(double, document_count);
    for (size_t i = 0; i < run_count; i++)
        for (size_t k = 0; k < document_count; k++)
            means[k] += leave_one_out[i * document_count + k] / n;
    for (size_t k = 0; k < document_count; k++)
        sums[k] += sign * means[k];
    for (size_t i = 0; i < run_count; i++) {
        double *residuals = leave_one_out + i * document_count;
        for (size_t k = 0; k < document_count; k++)
            residuals[k] -= means[k];
        residual_variance += compute_jackknife_variance(residuals, document_count);
    }
    return run_count > 1 ? residual_variance / (n * (n - 1)) : 0;
}

/* Takes the difference and u from `over_seeds`. `leave_one_out` has A's and B's scores, or for a paired estimate their
   differences and nullptr; it is overwritten. */
static TwoWayEstimate add_document_components(DifferenceEstimate over_seeds, double *const leave_one_out[2],
                                              size_t document_count, bool has_folds)
{
    TwoWayEstimate estimate = {.difference = over_seeds.difference,
                               .seeds = {over_seeds.seeds[0], over_seeds.seeds[1]},
                               .fold_factor = has_folds ? FOLD_VARIANCE_FACTOR : 1};
    if (document_count < 2)
        return estimate;
    g_autofree double *means = g_new0(double, document_count); /* of A - B, without each document */
    for (size_t i = 0; i < 2; i++)
        estimate.interaction_variance +=
            separate_interaction(leave_one_out[i], estimate.seeds[i].sample_size, document_count, i ? -1 : 1, means);
    estimate.documents = (VarianceComponent){compute_jackknife_variance(means, document_count), document_count};
    estimate.document_degrees_of_freedom = (double)document_count - 1;
    return estimate;
}

TwoWayEstimate two_way_estimate_paired(const double *differences, double *leave_one_out, size_t seed_count,
                                       size_t document_count, bool has_folds)
{
    DifferenceEstimate over_seeds = difference_estimate_compute_paired(differences, seed_count);
    g_assert(over_seeds.seeds[0].sample_size == seed_count && over_seeds.seeds[1].sample_size == 0);
    return add_document_components(over_seeds, (double *[]){leave_one_out, nullptr}, document_count, has_folds);
}

TwoWayEstimate two_way_estimate_from_jackknives(Jackknife a, Jackknife b, bool is_paired, bool has_folds)
{
    if (!is_paired)
        return add_document_components(
            difference_estimate_compute_unpaired(a.scores, a.run_count, b.scores, b.run_count),
            (double *[]){a.leave_one_out, b.leave_one_out}, a.document_count, has_folds);
    g_autofree double *differences = g_new(double, a.run_count);
    for (size_t i = 0; i < a.run_count; i++)
        differences[i] = a.scores[i] - b.scores[i];
    for (size_t i = 0; i < a.run_count * a.document_count; i++)
        a.leave_one_out[i] -= b.leave_one_out[i];
    return two_way_estimate_paired(differences, a.leave_one_out, a.run_count, a.document_count, has_folds);
}

TwoWayEstimate two_way_estimate_difference(Runs a, Runs b, bool is_paired, double *a_scores, double *b_scores)
{
    size_t document_count = a.test_set->document_count;
    g_autofree double *a_leave_one_out = g_new(double, (a.run_count * document_count));
    g_autofree double *b_leave_one_out = g_new(double, (b.run_count * document_count));
    runs_compute_jackknife(a, a_scores, a_leave_one_out);
    runs_compute_jackknife(b, b_scores, b_leave_one_out);
    return two_way_estimate_from_jackknives((Jackknife){a_scores, a_leave_one_out, a.run_count, document_count},
                                            (Jackknife){b_scores, b_leave_one_out, b.run_count, document_count},
                                            is_paired, a.test_set->fold_count > 0);
}

double two_way_compute_document_variance(TwoWayEstimate estimate)
{
    return estimate.fold_factor * fmax(estimate.documents.variance - estimate.interaction_variance, 0);
}

double two_way_compute_seed_variance(TwoWayEstimate estimate)
{
    return fmax(estimate.seeds[0].variance + estimate.seeds[1].variance, estimate.interaction_variance);
}

/* Returns the smaller number of seeds among the systems that have several, or 0 if neither has. */
static size_t get_seed_count(TwoWayEstimate estimate)
{
    size_t a_count = estimate.seeds[0].sample_size, b_count = estimate.seeds[1].sample_size;
    size_t seed_count = MIN(a_count, b_count) > 1 ? MIN(a_count, b_count) : MAX(a_count, b_count);
    return seed_count > 1 ? seed_count : 0;
}

/* With few seeds, u is often far too small by chance, and Satterthwaite's formula then gives it too little weight.
   Returns the factor of u in that formula which holds the significance level in simulations. The part of u that w does
   not explain has the larger factor, since w is estimated precisely, from all documents. */
static double compute_small_sample_factor(TwoWayEstimate estimate, size_t seed_count)
{
    static const struct {
        double base, unexplained;
    } FACTORS[] = {[2] = {8, 0}, [3] = {1.5, 3}, [4] = {1, 1}};
    double u = estimate.seeds[0].variance + estimate.seeds[1].variance;
    if (seed_count >= G_N_ELEMENTS(FACTORS) || u == 0)
        return 1;
    return FACTORS[seed_count].base + FACTORS[seed_count].unexplained * fmax(1 - estimate.interaction_variance / u, 0);
}

static double get_max_degrees_of_freedom(TwoWayEstimate estimate)
{
    return estimate.document_degrees_of_freedom > 0 ? fmax(estimate.document_degrees_of_freedom - 1, 1) : INFINITY;
}

static SamplingDistribution get_distribution(TwoWayEstimate estimate)
{
    double variance = two_way_compute_seed_variance(estimate) + two_way_compute_document_variance(estimate);
    double scaled_variance = estimate.fold_factor * estimate.documents.variance;
    double denominator = estimate.document_degrees_of_freedom > 0
                             ? scaled_variance * scaled_variance / estimate.document_degrees_of_freedom
                             : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(estimate.seeds); i++)
        denominator += variance_component_weight_square(
            estimate.seeds[i], compute_small_sample_factor(estimate, estimate.seeds[i].sample_size));
    double degrees_of_freedom = fmax(variance * variance / denominator, (double)get_seed_count(estimate) - 1);
    return (SamplingDistribution){sqrt(variance), fmin(degrees_of_freedom, get_max_degrees_of_freedom(estimate))};
}

TestResult two_way_run_test(TwoWayEstimate estimate, TestParameters parameters)
{
    bool has_documents = estimate.documents.sample_size > 1;
    if (!has_documents && !get_seed_count(estimate))
        return test_result_make_undefined(estimate.difference);
    SamplingDistribution distribution = get_distribution(estimate);
    TestResult result = sampling_distribution_run_t_test(distribution, estimate.difference, parameters);
    if (has_documents && distribution.standard_error == 0 && result.difference == 0 && parameters.margin > 0)
        result.equivalence_p_value = 0; /* the systems have identical scores on every document */
    return result;
}

double two_way_compute_min_half_width(TwoWayEstimate estimate, double alpha)
{
    return sampling_distribution_compute_half_width(
        (SamplingDistribution){sqrt(two_way_compute_document_variance(estimate)), get_max_degrees_of_freedom(estimate)},
        alpha);
}

/* Returns the distribution that the TwoWayEstimate `context` predicts for `seed_count` seeds. */
static SamplingDistribution project_distribution(const void *context, size_t seed_count)
{
    TwoWayEstimate estimate = *(const TwoWayEstimate *)context;
    double document_effect = fmax(estimate.documents.variance - estimate.interaction_variance, 0);
    estimate.interaction_variance *= (double)get_seed_count(estimate) / (double)seed_count;
    estimate.documents.variance = document_effect + estimate.interaction_variance;
    for (size_t i = 0; i < G_N_ELEMENTS(estimate.seeds); i++)
        estimate.seeds[i] = variance_component_resize_sample(estimate.seeds[i], seed_count);
    return get_distribution(estimate);
}

double two_way_compute_required_seeds(TwoWayEstimate estimate, TestParameters parameters)
{
    size_t seed_count = get_seed_count(estimate);
    if (!seed_count)
        return NAN;
    if (parameters.margin > 0)
        return sampling_distribution_find_seed_count(project_distribution, &estimate, parameters);
    double seed_variance = two_way_compute_seed_variance(estimate);
    double max_seed_variance =
        two_way_compute_document_variance(estimate) * (1 / TARGET_DOCUMENT_VARIANCE_FRACTION - 1);
    if (seed_variance == 0)
        return 1;
    return max_seed_variance > 0 ? ceil((double)seed_count * seed_variance / max_seed_variance) : NAN;
}

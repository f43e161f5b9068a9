#include "math/stats/pooled.h"

#include <glib.h>

/* Sets the document components of `pooled` to the v, w, f and degrees of freedom at which the formulas for one test set
   give those for the mean of `estimates` (corpus_count): f v = sum(f_c v_c) / C^2, and likewise f w and w. */
static void pool_document_components(const TwoWayEstimate *estimates, size_t corpus_count, TwoWayEstimate *pooled)
{
    double scale = 1 / ((double)corpus_count * (double)corpus_count);
    double scaled_variance = 0, scaled_interaction = 0, satterthwaite_denominator = 0, degrees_of_freedom_sum = 0;
    for (const TwoWayEstimate *estimate = estimates; estimate != estimates + corpus_count; estimate++) {
        pooled->documents.sample_size += estimate->documents.sample_size;
        pooled->interaction_variance += scale * estimate->interaction_variance;
        scaled_interaction += scale * estimate->fold_factor * estimate->interaction_variance;
        scaled_variance += scale * estimate->fold_factor * estimate->documents.variance;
        satterthwaite_denominator +=
            variance_component_weight_square(estimate->documents, scale * estimate->fold_factor);
        degrees_of_freedom_sum += estimate->document_degrees_of_freedom;
    }
    pooled->fold_factor = pooled->interaction_variance > 0 ? scaled_interaction / pooled->interaction_variance : 1;
    pooled->documents.variance = scaled_variance / pooled->fold_factor;
    pooled->document_degrees_of_freedom = satterthwaite_denominator > 0
                                              ? scaled_variance * scaled_variance / satterthwaite_denominator
                                              : degrees_of_freedom_sum;
}

TwoWayEstimate pooled_estimate_difference(const Runs *a, const Runs *b, size_t corpus_count, bool is_paired,
                                          double *a_scores, double *b_scores, double *corpus_differences)
{
    size_t a_count = a->run_count, b_count = b->run_count;
    g_autofree TwoWayEstimate *estimates = g_new(TwoWayEstimate, corpus_count);
    g_autofree double *corpus_a_scores = g_new(double, a_count), *corpus_b_scores = g_new(double, b_count);
    for (size_t c = 0; c < corpus_count; c++) {
        estimates[c] = two_way_estimate_difference(a[c], b[c], is_paired, corpus_a_scores, corpus_b_scores);
        corpus_differences[c] = estimates[c].difference;
        for (size_t i = 0; i < a_count; i++)
            a_scores[i] = (c ? a_scores[i] : 0) + corpus_a_scores[i] / (double)corpus_count;
        for (size_t i = 0; i < b_count; i++)
            b_scores[i] = (c ? b_scores[i] : 0) + corpus_b_scores[i] / (double)corpus_count;
    }
    /* Without documents, this has only the difference and u. */
    TwoWayEstimate pooled =
        two_way_estimate_from_jackknives((Jackknife){.scores = a_scores, .run_count = a_count},
                                         (Jackknife){.scores = b_scores, .run_count = b_count}, is_paired, false);
    pool_document_components(estimates, corpus_count, &pooled);
    return pooled;
}

TestResult pooled_run_random_effects_test(const double *corpus_differences, size_t corpus_count,
                                          TestParameters parameters)
{
    return difference_estimate_run_t_test(difference_estimate_compute_paired(corpus_differences, corpus_count),
                                          parameters);
}

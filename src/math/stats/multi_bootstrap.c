#include "math/stats/multi_bootstrap.h"

#include <glib.h>
#include <string.h>

#include "math/stats/sample.h"

/* Returns the counts as (document_count, run_count, count_width), so that those of one document are contiguous. They
   are integers, which floats represent exactly. */
static float *compute_counts_by_document(Runs runs)
{
    size_t count_width = runs_get_count_width(runs), document_count = runs.test_set->document_count;
    size_t run_size = document_count * count_width, total_size = run_size * runs.run_count;
    float *counts = g_new(float, total_size);
    for (size_t run_index = 0; run_index < runs.run_count; run_index++) {
        g_autofree double *run_counts = g_new0(double, run_size);
        runs_accumulate_counts(runs, run_index, run_counts);
        for (size_t k = 0; k < document_count; k++)
            for (size_t j = 0; j < count_width; j++)
                counts[(k * runs.run_count + run_index) * count_width + j] = (float)run_counts[k * count_width + j];
    }
    return counts;
}

static void add_weighted_counts(float *restrict sums, const float *restrict counts, float weight, size_t length)
{
    for (size_t j = 0; j < length; j++)
        sums[j] += weight * counts[j];
}

/* Sets weights[i] to the number of times that item i occurs in a bootstrap resample of `item_count` items. */
static void draw_bootstrap_weights(float *weights, size_t item_count, Random *random)
{
    memset(weights, 0, item_count * sizeof *weights);
    for (size_t i = 0; i < item_count; i++)
        weights[random_draw_index(random, item_count)]++;
}

/* Adds `sign` times the mean score of each resample to `differences`. Equal states of `random` draw equal resamples. */
static void add_resampled_scores(Runs runs, double sign, Random random, double *differences, size_t resample_count)
{
    size_t count_width = runs_get_count_width(runs), document_count = runs.test_set->document_count;
    size_t document_size = runs.run_count * count_width;
    g_autofree float *counts = compute_counts_by_document(runs), *sums = g_new(float, document_size);
    g_autofree float *document_weights = g_new(float, document_count), *run_weights = g_new(float, runs.run_count);
    g_autofree double *run_counts = g_new(double, count_width);
    for (size_t r = 0; r < resample_count; r++) {
        draw_bootstrap_weights(run_weights, runs.run_count, &random);
        draw_bootstrap_weights(document_weights, document_count, &random);
        memset(sums, 0, document_size * sizeof *sums);
        for (size_t k = 0; k < document_count; k++)
            if (document_weights[k] > 0)
                add_weighted_counts(sums, counts + k * document_size, document_weights[k], document_size);
        for (size_t run_index = 0; run_index < runs.run_count; run_index++) {
            for (size_t j = 0; j < count_width; j++)
                run_counts[j] = sums[run_index * count_width + j];
            differences[r] +=
                sign * run_weights[run_index] * runs_compute_score(runs, run_counts) / (double)runs.run_count;
        }
    }
}

TestResult multi_bootstrap_run_test(Runs a, Runs b, double difference, TestParameters parameters)
{
    TestResult result = test_result_make_undefined(difference);
    if (!a.run_count || a.test_set->document_count < 2)
        return result;
    size_t resample_count = test_parameters_get_resample_count(parameters);
    g_autofree double *differences = g_new0(double, resample_count);
    add_resampled_scores(a, 1, parameters.random, differences, resample_count);
    add_resampled_scores(b, -1, parameters.random, differences, resample_count);

    size_t non_positive_count = 0, non_negative_count = 0, below_margin_count = 0, above_margin_count = 0;
    for (size_t r = 0; r < resample_count; r++) {
        differences[r] = sample_get_sign(differences[r]) ? differences[r] : 0;
        non_positive_count += differences[r] <= 0;
        non_negative_count += differences[r] >= 0;
        below_margin_count += differences[r] <= -parameters.margin;
        above_margin_count += differences[r] >= parameters.margin;
    }
    sample_sort_values(differences, resample_count);
    result.low = sample_compute_quantile(differences, resample_count, parameters.alpha / 2);
    result.high = sample_compute_quantile(differences, resample_count, 1 - parameters.alpha / 2);
    result.p_value =
        fmin(1, 2 * (double)(1 + MIN(non_positive_count, non_negative_count)) / (double)(resample_count + 1));
    if (parameters.margin > 0)
        result.equivalence_p_value =
            (double)(1 + MAX(below_margin_count, above_margin_count)) / (double)(resample_count + 1);
    return result;
}

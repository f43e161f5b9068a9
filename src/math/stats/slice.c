#include "math/stats/slice.h"

#include <glib.h>

/* Returns (document_count) whether each document has an example i for which is_member[i] equals `membership`. The
   caller frees it. */
static bool *find_documents(const TestSet *test_set, const bool *is_member, bool membership)
{
    bool *has_example = g_new0(bool, test_set->document_count);
    for (size_t i = 0; i < test_set->example_count; i++)
        has_example[test_set->document_indices[i]] |= is_member[i] == membership;
    return has_example;
}

SubsetSize slice_measure_subset(const TestSet *test_set, const bool *is_member, bool membership)
{
    SubsetSize size = {};
    for (size_t i = 0; i < test_set->example_count; i++) {
        if (is_member[i] != membership)
            continue;
        size.example_count++;
        size.class_mask |= 1u << test_set->labels[i].first_class;
    }
    g_autofree bool *has_example = find_documents(test_set, is_member, membership);
    for (size_t k = 0; k < test_set->document_count; k++)
        size.document_count += has_example[k];
    return size;
}

/* Removes the documents without a member from `jackknife`. */
static void keep_member_documents(const TestSet *test_set, const bool *is_member, Jackknife *jackknife)
{
    g_autofree bool *has_member = find_documents(test_set, is_member, true);
    size_t kept_count = 0;
    for (size_t i = 0; i < jackknife->run_count; i++)
        for (size_t k = 0; k < test_set->document_count; k++)
            if (has_member[k])
                jackknife->leave_one_out[kept_count++] = jackknife->leave_one_out[i * test_set->document_count + k];
    jackknife->document_count = jackknife->run_count ? kept_count / jackknife->run_count : 0;
}

/* Subtracts the scores of `runs` on the non-members from `jackknife`, omitting each document from both together. */
static void subtract_complement(Runs runs, const bool *is_member, Jackknife *jackknife)
{
    size_t example_count = runs.test_set->example_count, value_count = runs.run_count * jackknife->document_count;
    g_autofree bool *is_other = g_new(bool, example_count);
    for (size_t i = 0; i < example_count; i++)
        is_other[i] = !is_member[i];
    runs.is_included = is_other;
    g_autofree double *scores = g_new(double, runs.run_count), *leave_one_out = g_new(double, value_count);
    runs_compute_jackknife(runs, scores, leave_one_out);
    for (size_t i = 0; i < runs.run_count; i++)
        jackknife->scores[i] -= scores[i];
    for (size_t i = 0; i < value_count; i++)
        jackknife->leave_one_out[i] -= leave_one_out[i];
}

/* The result borrows `scores` (run_count) and `leave_one_out` (run_count, document_count). */
static Jackknife compute_jackknife(Runs runs, Slice slice, double *scores, double *leave_one_out)
{
    runs.is_included = slice.is_member;
    runs_compute_jackknife(runs, scores, leave_one_out);
    Jackknife jackknife = {scores, leave_one_out, runs.run_count, runs.test_set->document_count};
    if (slice.is_contrast)
        subtract_complement(runs, slice.is_member, &jackknife);
    else
        keep_member_documents(runs.test_set, slice.is_member, &jackknife);
    return jackknife;
}

TwoWayEstimate slice_estimate_difference(Runs a, Runs b, Slice slice, bool is_paired, double *a_scores,
                                         double *b_scores)
{
    const TestSet *test_set = a.test_set;
    g_autofree double *a_leave_one_out = g_new(double, (a.run_count * test_set->document_count));
    g_autofree double *b_leave_one_out = g_new(double, (b.run_count * test_set->document_count));
    TwoWayEstimate estimate = two_way_estimate_from_jackknives(compute_jackknife(a, slice, a_scores, a_leave_one_out),
                                                               compute_jackknife(b, slice, b_scores, b_leave_one_out),
                                                               is_paired, test_set->fold_count > 0);
    if (!slice.is_contrast)
        return estimate;
    size_t member_document_count = slice_measure_subset(test_set, slice.is_member, true).document_count;
    size_t other_document_count = slice_measure_subset(test_set, slice.is_member, false).document_count;
    estimate.document_degrees_of_freedom = fmax((double)MIN(member_document_count, other_document_count) - 1, 0);
    return estimate;
}

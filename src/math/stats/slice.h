/* The two-way test on a subset of a test set, and its contrast with the other examples. */
#pragma once

#include "math/stats/two_way.h"

/* With fewer documents, a slice has no verdict. */
constexpr size_t MIN_SLICE_DOCUMENT_COUNT = 10;

typedef struct Slice {
    const bool *is_member; /* (example_count); borrowed */
    bool is_contrast;      /* a run's statistic is its score on the members minus its score on the other examples */
} Slice;

/* The members of a slice, or the other examples. */
typedef struct SubsetSize {
    size_t example_count, document_count;
    uint32_t class_mask; /* bit k is set if k is the first gold class of some example */
} SubsetSize;

/* Returns the size of the examples i of `test_set` for which is_member[i] equals `membership`. */
SubsetSize slice_measure_subset(const TestSet *test_set, const bool *is_member, bool membership);

/* As two_way_estimate_difference, for the statistic of `slice`. */
TwoWayEstimate slice_estimate_difference(Runs a, Runs b, Slice slice, bool is_paired, double *a_scores,
                                         double *b_scores);

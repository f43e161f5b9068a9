/* The slices that the sweep file declares, on each test set. */
#pragma once

#include "math/stats/slice.h"
#include "results/evaluation/run_index.h"

typedef struct TestSlice {
    const char *name; /* as in "genre=news"; interned */
    bool *is_member;  /* (test examples) */
    SubsetSize members, others;
} TestSlice;

/* Returns a new table from each TestGroup of `index` to a GArray of its non-empty slices (TestSlice), by column and
   then by value. */
GHashTable *test_slices_create_by_group(const EvaluationInput *input, const RunIndex *index);

/* Sets the columns slice, pairs and documents of `row`. */
void test_slice_set_columns(const TestSlice *slice, Row *row);

/* Returns a static clause that says why `slice` of `test_set`, or if `is_contrast` its contrast with the other
   examples, gets no verdict. Returns nullptr if it gets one. */
const char *test_slice_find_untestable_reason(const TestSlice *slice, const TestSet *test_set, bool is_contrast);

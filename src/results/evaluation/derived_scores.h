/* The comparisons that are derived from those between two models on one test set: pooled over corpora, or on slices. */
#pragma once

#include "results/evaluation/comparison_scores.h"
#include "results/evaluation/corpus_pool.h"
#include "results/evaluation/test_slice.h"

/* Each function appends ComparisonScores to `all_scores`, which has every member of FAMILY_MODELS or none. */

/* Appends one for each pair of systems that is compared on several corpora of one of `pools` (CorpusPool). It counts
   the corpora on which the two-way test, with Holm's correction, is significant at the level `alpha`. */
void derived_scores_add_pooled(GPtrArray *all_scores, const GPtrArray *pools, double alpha);
/* Appends two for each comparison and slice: that within the slice, and its contrast with the other examples.
   `slices_by_group` is from test_slices_create_by_group. */
void derived_scores_add_slices(GPtrArray *all_scores, GHashTable *slices_by_group);

/* The labelled examples of one split. */
#pragma once

#include <glib.h>

#include "math/stats/metrics.h"

typedef struct Subset {
    uint32_t *pair_indices; /* (pair_count): indices into the dataset, in its order unless resampled */
    Label *labels;          /* (pair_count); nullptr for unlabelled input */
    size_t pair_count;
} Subset;

/* Frees both arrays of `subset`, which come from g_malloc. */
void subset_clear(Subset *subset);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subset, subset_clear)

/* Returns the number of pairs in `subset` that have `class_index` among their gold classes. */
size_t subset_count_class_members(Subset subset, size_t class_index);

/* Returns a random sample of `subset`, determined by `seed`, in which every class has as many pairs as the rarest one.
   A pair counts for its first class. The caller frees the result with subset_clear. */
Subset subset_sample_balanced(const Subset *subset, uint64_t seed);

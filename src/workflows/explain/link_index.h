/* Statistics of the frame pairs that a frame relation links: their frequency in a corpus, and the attention on them.

   The cells of an argument pair are the combinations of a frame of argument 1 with a frame of argument 2, in the
   row-major order of its attention matrix. */
#pragma once

#include "data/corpus/corpus.h"
#include "math/stats/interval.h"
#include "models/english/framenet/framenet.h"
#include "models/english/model/argument_lists.h"

/* The argument that must contain the parent of a link: Sleep, in "Sleep Precedes Waking_up". */
typedef enum ParentPosition : uint8_t { PARENT_IN_EITHER, PARENT_IN_ARG1, PARENT_IN_ARG2 } ParentPosition;

/* Selects the triples of FrameNet that count as links. */
typedef struct LinkFilter {
    uint32_t relation_index; /* VOCABULARY_ABSENT for any */
    uint32_t frame_index;    /* the parent or the child; VOCABULARY_ABSENT for any */
    ParentPosition parent_position;
} LinkFilter;

/* The linked cells of every pair of a corpus. */
typedef struct LinkIndex LinkIndex;

/* `frames` are those of `corpus`, as indices in `framenet`. Only `corpus` must outlive the result. */
LinkIndex *link_index_new(const Corpus *corpus, ArgumentLists frames, const FrameNet *framenet, LinkFilter filter);
void link_index_free(LinkIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkIndex, link_index_free)

/* Returns whether pair `pair_index` has both linked and unlinked cells, so that attention can prefer either. */
bool link_index_has_contrast(const LinkIndex *index, size_t pair_index);

/* The pairs that have a linked cell, among the negative [0] and the positive [1] pairs of a sense. */
typedef struct LinkOccurrence {
    ClusterTotal totals[2]; /* `sum` counts those pairs */
    Interval proportions[2];
    Interval difference; /* positive - negative */
} LinkOccurrence;

/* Counts the pairs of `split`, or all pairs for SPLIT_NONE. The intervals treat documents as clusters. */
LinkOccurrence link_index_count_occurrences(const LinkIndex *index, const char *sense, Split split);

/* Accumulates the fraction of a pair's attention that is on its linked cells, over pairs and jobs. */
typedef struct LinkAttention LinkAttention;

/* `index` must outlive the result. `seed_count` bounds the seed indices; unused ones are ignored. */
LinkAttention *link_attention_new(const LinkIndex *index, size_t seed_count);
void link_attention_free(LinkAttention *attention);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkAttention, link_attention_free)

/* Adds one job's `weights` (cell count) for pair `pair_index`, for which link_index_has_contrast is true. */
void link_attention_add_pair(LinkAttention *attention, size_t seed_index, size_t pair_index, const float *weights);

typedef struct LinkAttentionSummary {
    size_t pair_count;
    double observed_fraction; /* the mean over pairs */
    double uniform_fraction;  /* the same under uniform attention */
    Interval difference;      /* observed - uniform; the variance is over documents and seeds */
} LinkAttentionSummary;

/* Returns the means over the pairs that were added. They are NaN if there is none. */
LinkAttentionSummary link_attention_compute_summary(const LinkAttention *attention);

/* Evaluates TransE by link prediction: ranking a frame of a held-out triple among all frames (Bordes et al. 2013). */
#pragma once

#include "models/english/model/transe.h"

constexpr size_t LINK_PREDICTION_FOLD_COUNT = 10;

/* The rank of the true frame by distance, after the other frames that also complete a true triple are removed. */
typedef struct FilteredRank {
    double rank;            /* from 1; ties get their mean rank */
    size_t candidate_count; /* including the true frame */
} FilteredRank;

typedef struct TripleRanks {
    FilteredRank held_out[2]; /* of the parent and of the child */
    FilteredRank trained[2];  /* the same, in a fold whose training set contains the triple */
    bool has_seen_frames;     /* both frames occur in the training set of the fold that holds it out */
} TripleRanks;

/* Cross-validates TransE on `graph`, with a different seed in each fold, and returns the ranks of each triple. The
   caller frees them with g_free. */
TripleRanks *link_prediction_rank_triples(TranseGraph graph, size_t dim, size_t epoch_count);

/* TransE (Bordes et al. 2013): embeddings of frames and relations in which parent + relation is close to child. */
#pragma once

#include "math/kernels/matrix.h"
#include "models/english/framenet/framenet.h"

typedef struct TranseGraph {
    const FrameTriple *triples; /* borrowed */
    size_t triple_count, frame_count, relation_count;
} TranseGraph;

/* Returns the graph of the paper's seven relations in `framenet`, which it borrows. */
TranseGraph transe_get_graph(const FrameNet *framenet);

/* Trains embeddings of `graph` from `seed`, for `epoch_count` epochs.
   frame_vectors: (graph.frame_count, dim), each of unit norm   relation_vectors: (graph.relation_count, dim) */
void transe_train_embeddings(TranseGraph graph, size_t epoch_count, uint64_t seed, Matrix frame_vectors,
                             Matrix relation_vectors);

/* Applies one SGD step on the summed hinge loss of `positives` against the corrupted triples `negatives` (both
   batch_size <= 128), without the unit-norm constraint. Both matrices have padded rows. Returns the loss before the
   step.   workspace: (2 batch_size, stride)   is_updated: (frame count), set to true for each frame that changed */
double transe_train_batch(Matrix frame_vectors, Matrix relation_vectors, const FrameTriple *positives,
                          const FrameTriple *negatives, size_t batch_size, float learning_rate, float *workspace,
                          bool *is_updated);

/* Returns |parent + relation - child|_1 for `triple` and sets `signs` (stride) to its gradient. Both matrices have
   padded rows. */
float transe_compute_distance(Matrix frame_vectors, Matrix relation_vectors, FrameTriple triple, float *signs);

/* The autoencoder's encoder: p = unit(tanh([c1; c2; 1] W)) at each internal node of a composition. All nodes of one
   height share a matrix product. */
#pragma once

#include "models/japanese/rae/composition.h"
#include "models/japanese/rae/padded_layer.h"
#include "models/japanese/rae/scratch_matrix.h"

typedef struct RecursiveEncoder {
    Matrix embeddings; /* (word_count, dim), each of unit length */
    PaddedLayer layer; /* (2 dim + 1, dim); the last row is the bias */

    /* Set by recursive_encoder_forward. There is one row for each internal node, in order of height. */
    const Composition *composition;
    GArray *row_by_node; /* uint32_t */
    GArray *node_by_row; /* uint32_t */
    GArray *level_ends;  /* uint32_t, by height: one past the last row of that height */
    GArray *norms;       /* float, by row: the length of the vector before normalisation */
    Matrix children;     /* (row_count, 2 dim) */
    Matrix vectors;      /* (row_count, dim) */
    ScratchMatrix children_scratch, vectors_scratch, gradient_scratch;
} RecursiveEncoder;

/* Borrows `embeddings` and `weights`; reload `layer` when the weights change. The caller frees the result. */
RecursiveEncoder *recursive_encoder_new(Matrix embeddings, Matrix weights);
void recursive_encoder_free(RecursiveEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecursiveEncoder, recursive_encoder_free)

/* Computes the vector of every internal node of `composition`, which `encoder` borrows until the next call. */
void recursive_encoder_forward(RecursiveEncoder *encoder, const Composition *composition);
/* Returns the vector (dim) of any node, valid until the next forward pass. */
const float *recursive_encoder_get_vector(const RecursiveEncoder *encoder, uint32_t node_index);
/* Sets `d_weights` from `d_vectors`, which it overwrites.   d_vectors: (row_count, dim)   d_weights: (2 dim + 1, dim)
 */
void recursive_encoder_backward(RecursiveEncoder *encoder, Matrix d_vectors, Matrix d_weights);

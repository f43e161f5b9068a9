/* Word embeddings of unit length: the input of the autoencoder and of the centroid model. */
#pragma once

#include "math/ml/initial_embeddings.h"
#include "models/japanese/syntax/packed_trees.h"

/* Returns the rows of `initial` normalised to unit length. The rows of unknown words, and zero rows, are drawn from
   `seed`. The caller frees the matrix's data with g_free. */
Matrix unit_embeddings_new(const InitialEmbeddings *initial, uint64_t seed);
/* Sets `centroid` (dim) to the mean of the rows of `embeddings` over the words of `span`, which must not be empty. */
void unit_embeddings_compute_centroid(Matrix embeddings, TreeSpan span, float *centroid);

/* The autoencoder's decoder. It unfolds the vector of each internal node along that node's subtree, by
   [c1; c2] = tanh([p; 1] W) with each child normalised to unit length, and compares the leaves with their words. */
#pragma once

#include "models/japanese/rae/recursive_encoder.h"

typedef struct UnfoldingDecoder UnfoldingDecoder;

/* Borrows `weights`: (dim + 1, 2 dim), whose last row is the bias. The caller frees the result. */
UnfoldingDecoder *unfolding_decoder_new(Matrix weights);
void unfolding_decoder_free(UnfoldingDecoder *decoder);

/* Unfolds the vectors of the last forward pass of `encoder`, which must have at least one internal node. Returns the
   sum of squared distances between the unfolded leaves and their word embeddings. */
double unfolding_decoder_forward(UnfoldingDecoder *decoder, const RecursiveEncoder *encoder);

/* The loss is a constant minus twice the sum of the dot products of leaves and embeddings. The backward pass
   differentiates that sum, so its results must be multiplied by this factor. */
constexpr float UNFOLDING_GRADIENT_FACTOR = -2;

/* Sets `d_weights` (dim + 1, 2 dim), and returns the gradient of the encoder's vectors, valid until the next call. */
Matrix unfolding_decoder_backward(UnfoldingDecoder *decoder, Matrix d_weights);

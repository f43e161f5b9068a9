/* The word encoder: the mean, min and max word vector of each argument, passed through tanh and scaled to unit norm. */
#pragma once

#include "math/ml/encoder.h"
#include "math/ml/initial_embeddings.h"
#include "models/english/model/argument_lists.h"

/* Returns an encoder with output_dim 6 * dim, which the caller frees with its `free`. Borrows the arrays of `tokens`
   and `embeddings`. `seed` determines the vectors of unknown words. If `is_trainable`, its stored weights are
   word_rows, the indices of the words that training updated, and word_vectors, their vectors. */
Encoder *word_encoder_new(ArgumentLists tokens, InitialEmbeddings embeddings, bool is_trainable, uint64_t seed);

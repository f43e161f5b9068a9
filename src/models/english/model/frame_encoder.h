/* The frame encoder: attention over every combination of a frame of argument 1 with a frame of argument 2. */
#pragma once

#include "math/ml/encoder.h"
#include "models/english/model/argument_lists.h"

/* Returns an encoder with output_dim 3 * dim, which the caller frees with its `free`. Borrows `frames`, and copies
   `frame_vectors` (frame count, dim), which are not trained. The frame index frame_vectors.row_count is the placeholder
   for an argument without frames; its vector is zero. */
Encoder *frame_encoder_new(ArgumentLists frames, Matrix frame_vectors, size_t attention_dim, uint64_t seed);

/* Returns the attention weights of pair `pair_index`: (frames of argument 1, frames of argument 2). They are valid
   until the next use of `encoder`, which must come from frame_encoder_new. */
const float *frame_encoder_compute_attention(Encoder *encoder, uint32_t pair_index);

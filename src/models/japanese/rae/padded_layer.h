/* An affine layer's weights, copied to the padded and transposed forms that kernels.multiply reads fastest. */
#pragma once

#include "math/kernels/matrix.h"
#include "math/kernels/prefetch_queue.h"

typedef struct PaddedLayer {
    Matrix source;     /* borrowed: (input_dim + 1, output_dim); the last row is the bias */
    Matrix weights;    /* its padded copy */
    Matrix transposed; /* (output_dim, input_dim) */
    Matrix gradient;   /* shaped like `weights` */
} PaddedLayer;

/* Returns a layer with a copy of `source` and a zero gradient. The caller releases it with padded_layer_clear. */
PaddedLayer padded_layer_new(Matrix source);
void padded_layer_clear(PaddedLayer *layer);
/* Copies layer->source again, after it has changed. */
void padded_layer_reload_weights(PaddedLayer *layer);

/* Each matrix of the next three functions is a range of rows from scratch_matrix_reserve. Those that are written lose
   their column of ones. `prefetch` is as in ProductOptions. */

/* outputs = [inputs, 1] weights */
void padded_layer_forward(const PaddedLayer *layer, Matrix outputs, Matrix inputs, PrefetchQueue *prefetch);
/* Sets `d_inputs` from `d_outputs`. */
void padded_layer_backward(const PaddedLayer *layer, Matrix d_inputs, Matrix d_outputs);
/* Adds to the gradient of the weights. */
void padded_layer_accumulate_gradient(PaddedLayer *layer, Matrix inputs, Matrix d_outputs, PrefetchQueue *prefetch);

/* Moves the accumulated gradient to `d_weights`, which is shaped like layer->source, and resets it to zero. */
void padded_layer_take_gradient(PaddedLayer *layer, Matrix d_weights);

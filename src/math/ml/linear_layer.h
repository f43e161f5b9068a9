/* A trainable linear map without bias, for inputs of hundreds or thousands of columns. */
#pragma once

#include "math/ml/parameter.h"

typedef struct LinearLayer LinearLayer;

/* Returns a layer whose weights (input_dim, output_dim) are initialised and stored like those of parameter_new. The
   caller frees it. */
LinearLayer *linear_layer_new(const char *name, size_t input_dim, size_t output_dim, size_t fan_in, uint64_t seed);
void linear_layer_free(LinearLayer *layer);

/* The two passes prefetch from `prefetch` when they have no reads of their own to prefetch. */

/* y += x weights.   y: (batch size, output_dim)   x: (batch size, input_dim) */
void linear_layer_forward(LinearLayer *layer, Matrix y, Matrix x, PrefetchQueue *prefetch);

/* Sets *dx to dy transpose(weights), unless `dx` is nullptr, and then applies one Adam step to the weights. `x` and
 *dx have padded rows. */
void linear_layer_backward(LinearLayer *layer, const Matrix *dx, Matrix dy, Matrix x, AdamStep step,
                           PrefetchQueue *prefetch);

/* Like parameter_save_values and parameter_load_values. */
void linear_layer_save_weights(const LinearLayer *layer, ArrayMap *weights);
[[nodiscard]] Status linear_layer_load_weights(LinearLayer *layer, ArrayMap *weights, Error *err);

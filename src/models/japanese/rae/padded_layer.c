#include "models/japanese/rae/padded_layer.h"

#include <glib.h>
#include <string.h>

#include "math/kernels/kernels.h"
#include "models/japanese/rae/scratch_matrix.h"

PaddedLayer padded_layer_new(Matrix source)
{
    PaddedLayer layer = {.source = source,
                         .weights = matrix_new_padded(source.row_count, source.column_count),
                         .transposed = matrix_new_padded(source.column_count, source.row_count - 1),
                         .gradient = matrix_new_padded(source.row_count, source.column_count)};
    padded_layer_reload_weights(&layer);
    return layer;
}

void padded_layer_clear(PaddedLayer *layer)
{
    g_free(layer->weights.data);
    g_free(layer->transposed.data);
    g_free(layer->gradient.data);
}

void padded_layer_reload_weights(PaddedLayer *layer)
{
    matrix_copy_values(layer->weights, layer->source);
    kernels.transpose(layer->transposed, matrix_slice_rows(layer->source, 0, layer->source.row_count - 1));
}

void padded_layer_forward(const PaddedLayer *layer, Matrix outputs, Matrix inputs, PrefetchQueue *prefetch)
{
    kernels.multiply(outputs, scratch_matrix_include_bias(inputs), layer->weights,
                     (ProductOptions){.prefetch = prefetch});
}

void padded_layer_backward(const PaddedLayer *layer, Matrix d_inputs, Matrix d_outputs)
{
    kernels.multiply(d_inputs, d_outputs, layer->transposed, (ProductOptions){});
}

void padded_layer_accumulate_gradient(PaddedLayer *layer, Matrix inputs, Matrix d_outputs, PrefetchQueue *prefetch)
{
    kernels.multiply(layer->gradient, scratch_matrix_include_bias(inputs), d_outputs,
                     (ProductOptions){.transposes_a = true, .accumulates = true, .prefetch = prefetch});
}

void padded_layer_take_gradient(PaddedLayer *layer, Matrix d_weights)
{
    matrix_copy_values(d_weights, layer->gradient);
    memset(layer->gradient.data, 0, layer->gradient.row_count * layer->gradient.stride * sizeof(float));
}

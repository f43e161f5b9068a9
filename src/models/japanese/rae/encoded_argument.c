#include "models/japanese/rae/encoded_argument.h"

#include <math.h>
#include <string.h>

#include "math/kernels/kernels.h"

EncodedArgument *encoded_argument_new(Matrix embeddings, Matrix encoder_weights)
{
    EncodedArgument *argument = g_new(EncodedArgument, 1);
    *argument = (EncodedArgument){.composition = composition_new(),
                                  .encoder = recursive_encoder_new(embeddings, encoder_weights),
                                  .vectors = g_ptr_array_new()};
    return argument;
}

void encoded_argument_free(EncodedArgument *argument)
{
    if (!argument)
        return;
    composition_free(argument->composition);
    recursive_encoder_free(argument->encoder);
    g_ptr_array_unref(argument->vectors);
    g_free(argument);
}

/* Arguments are not batched: the rounding of a matrix product depends on its shape, and the features of a pair must be
   independent of the other pairs. */
void encoded_argument_set_span(EncodedArgument *argument, TreeSpan span)
{
    composition_clear(argument->composition);
    uint32_t root_index = composition_add_span(argument->composition, span);
    recursive_encoder_forward(argument->encoder, argument->composition);
    argument->root_vector = recursive_encoder_get_vector(argument->encoder, root_index);
    g_ptr_array_set_size(argument->vectors, 0);
    for (SyntacticUnit unit = 0; unit < SYNTACTIC_UNIT_COUNT; unit++) {
        if (unit == SYNTACTIC_UNIT_SENTENCE)
            argument->subsentence_vector_count = argument->vectors->len;
        const GArray *node_indices = argument->composition->unit_nodes[unit];
        for (size_t i = 0; i < node_indices->len; i++) {
            uint32_t node_index = g_array_index(node_indices, uint32_t, i);
            g_ptr_array_add(argument->vectors, (float *)recursive_encoder_get_vector(argument->encoder, node_index));
        }
    }
}

/* An inclusive range of vector indices. */
typedef struct PoolingWindow {
    size_t first_index, last_index;
} PoolingWindow;

static PoolingWindow get_pooling_window(size_t vector_count, size_t window_index)
{
    size_t repeat_count = (POOLED_GRID_SIZE + vector_count - 1) / vector_count;
    size_t window_size = vector_count * repeat_count / POOLED_GRID_SIZE;
    bool is_last = window_index + 1 == POOLED_GRID_SIZE;
    return (PoolingWindow){.first_index = window_index * window_size / repeat_count,
                           .last_index =
                               is_last ? vector_count - 1 : ((window_index + 1) * window_size - 1) / repeat_count};
}

void encoded_argument_pool_cosines(const GPtrArray *row_vectors, const GPtrArray *column_vectors, size_t dim,
                                   float *pooled)
{
    for (size_t cell = 0; cell < POOLED_GRID_SIZE * POOLED_GRID_SIZE; cell++) {
        PoolingWindow rows = get_pooling_window(row_vectors->len, cell / POOLED_GRID_SIZE);
        PoolingWindow columns = get_pooling_window(column_vectors->len, cell % POOLED_GRID_SIZE);
        float max_cosine = -INFINITY;
        for (size_t i = rows.first_index; i <= rows.last_index; i++)
            for (size_t j = columns.first_index; j <= columns.last_index; j++)
                max_cosine = fmaxf(max_cosine, kernels.dot(row_vectors->pdata[i], column_vectors->pdata[j], dim));
        pooled[cell] = max_cosine;
    }
}

/* Adds `sign` times the mean of the subsentence vectors of `argument` to `sum`. */
static void accumulate_mean(const EncodedArgument *argument, float sign, float *sum, size_t dim)
{
    size_t vector_count = argument->subsentence_vector_count;
    for (size_t i = 0; i < vector_count; i++)
        kernels.add_scaled(sum, argument->vectors->pdata[i], sign / (float)vector_count, dim);
}

void encoded_argument_compute_mean_difference(const EncodedArgument *first, const EncodedArgument *second,
                                              float *difference)
{
    size_t dim = first->encoder->embeddings.column_count;
    memset(difference, 0, dim * sizeof(float));
    accumulate_mean(first, 1, difference, dim);
    accumulate_mean(second, -1, difference, dim);
}

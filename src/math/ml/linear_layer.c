/* The weights are kept transposed, in tiles of TILE_SIZE inputs, each followed by its Adam moments. All three products
   of a step then read a tile as it is, with SIMD lanes along the inputs or the batch, so none is wasted on padding the
   outputs. Each product prefetches what the next one reads. */
#include "math/ml/linear_layer.h"

constexpr size_t TILE_SIZE = 64;

struct LinearLayer {
    char *array_name;
    size_t input_dim, output_dim;
    float *tiles;
    float *input_workspace;  /* (TILE_SIZE, TILE_SIZE) */
    float *output_workspace; /* (output_dim, TILE_SIZE) */
    Matrix dy_transposed;    /* (output_dim, largest batch size so far) */
    PrefetchRange prefetch_ranges[1 + TILE_SIZE];
};

/* Returns the transposed weights of the tile that starts at `first_input`: (output_dim, at most TILE_SIZE). */
static Matrix get_tile(const LinearLayer *layer, size_t first_input)
{
    size_t input_count = MIN(TILE_SIZE, layer->input_dim - first_input);
    return (Matrix){layer->tiles + 3 * first_input * layer->output_dim, layer->output_dim, input_count,
                    floats_get_padded_count(input_count)};
}

static size_t count_tile_floats(Matrix tile)
{
    return tile.row_count * tile.stride;
}

/* Returns a queue of what the next tile's products will read, followed by `next`. That is the tile after the one at
   `first_input`, with its moments if `includes_moments`, and its columns in the first rows of `x`. */
static PrefetchQueue create_tile_queue(LinearLayer *layer, size_t first_input, bool includes_moments, Matrix x,
                                       PrefetchQueue *next)
{
    PrefetchQueue queue = {layer->prefetch_ranges, layer->prefetch_ranges, next};
    first_input += TILE_SIZE;
    if (first_input >= layer->input_dim)
        return queue;
    Matrix tile = get_tile(layer, first_input);
    *queue.end++ = (PrefetchRange){tile.data, tile.data + (includes_moments ? 3 : 1) * count_tile_floats(tile)};
    for (size_t i = 0; i < MIN(x.row_count, TILE_SIZE); i++) {
        const float *start = matrix_get_row(x, i) + first_input;
        *queue.end++ = (PrefetchRange){start, start + tile.column_count};
    }
    return queue;
}

void linear_layer_forward(LinearLayer *layer, Matrix y, Matrix x, PrefetchQueue *prefetch)
{
    for (size_t first_row = 0; first_row < x.row_count; first_row += TILE_SIZE) {
        size_t row_count = MIN(TILE_SIZE, x.row_count - first_row);
        Matrix x_rows = matrix_slice_rows(x, first_row, row_count), y_rows = matrix_slice_rows(y, first_row, row_count);
        Matrix y_transposed = {layer->output_workspace, layer->output_dim, row_count, TILE_SIZE};
        kernels.transpose(y_transposed, y_rows);
        for (size_t first_input = 0; first_input < layer->input_dim; first_input += TILE_SIZE) {
            Matrix tile = get_tile(layer, first_input);
            Matrix x_transposed = {layer->input_workspace, tile.column_count, row_count, TILE_SIZE};
            kernels.transpose(x_transposed, matrix_slice_columns(x_rows, first_input, tile.column_count));
            PrefetchQueue queue = create_tile_queue(layer, first_input, false, x_rows, prefetch);
            kernels.multiply(y_transposed, tile, x_transposed,
                             (ProductOptions){.accumulates = true, .prefetch = &queue});
        }
        kernels.transpose(y_rows, y_transposed);
    }
}

/* Returns transpose(dy). Every tile reads it, so a copy is faster than strided reads of `dy`. */
static Matrix transpose_output_gradient(LinearLayer *layer, Matrix dy)
{
    if (dy.row_count > layer->dy_transposed.column_count) {
        g_free(layer->dy_transposed.data);
        layer->dy_transposed = matrix_new_padded(layer->output_dim, dy.row_count);
    }
    Matrix dy_transposed = matrix_slice_columns(layer->dy_transposed, 0, dy.row_count);
    kernels.transpose(dy_transposed, dy);
    return dy_transposed;
}

void linear_layer_backward(LinearLayer *layer, const Matrix *dx, Matrix dy, Matrix x, AdamStep step,
                           PrefetchQueue *prefetch)
{
    Matrix dy_transposed = transpose_output_gradient(layer, dy);
    for (size_t first_input = 0; first_input < layer->input_dim; first_input += TILE_SIZE) {
        Matrix tile = get_tile(layer, first_input), gradient = tile;
        gradient.data = layer->output_workspace;
        size_t float_count = count_tile_floats(tile);
        float *first_moment = tile.data + float_count, *second_moment = first_moment + float_count;
        PrefetchQueue queue = create_tile_queue(layer, first_input, true, x, prefetch);
        if (dx)
            kernels.multiply(matrix_slice_columns(*dx, first_input, tile.column_count), dy, tile,
                             (ProductOptions){.prefetch = &queue});
        kernels.multiply(gradient, dy_transposed, matrix_slice_columns(x, first_input, tile.column_count),
                         (ProductOptions){.prefetch = &queue});
        kernels.adam_update(tile.data, first_moment, second_moment, gradient.data, float_count, step);
    }
}

void linear_layer_save_weights(const LinearLayer *layer, ArrayMap *weights)
{
    Matrix stored = parameter_reserve_stored_values(weights, layer->array_name, layer->input_dim, layer->output_dim);
    for (size_t first_input = 0; first_input < layer->input_dim; first_input += TILE_SIZE) {
        Matrix tile = get_tile(layer, first_input);
        kernels.transpose(matrix_slice_rows(stored, first_input, tile.column_count), tile);
    }
}

Status linear_layer_load_weights(LinearLayer *layer, ArrayMap *weights, Error *err)
{
    Matrix stored;
    TRY(parameter_require_stored_values(weights, layer->array_name, layer->input_dim, layer->output_dim, &stored, err));
    for (size_t first_input = 0; first_input < layer->input_dim; first_input += TILE_SIZE) {
        Matrix tile = get_tile(layer, first_input);
        kernels.transpose(tile, matrix_slice_rows(stored, first_input, tile.column_count));
    }
    return STATUS_OK;
}

LinearLayer *linear_layer_new(const char *name, size_t input_dim, size_t output_dim, size_t fan_in, uint64_t seed)
{
    LinearLayer *layer = g_new(LinearLayer, 1);
    *layer = (LinearLayer){.array_name = g_strconcat("weights/", name, nullptr),
                           .input_dim = input_dim,
                           .output_dim = output_dim,
                           .tiles = floats_new(3 * floats_get_padded_count(input_dim) * output_dim),
                           .input_workspace = floats_new(TILE_SIZE * TILE_SIZE),
                           .output_workspace = floats_new(output_dim * TILE_SIZE)};
    Random random = random_create_stream(seed, name);
    for (size_t first_input = 0; first_input < input_dim; first_input += TILE_SIZE) {
        Matrix tile = get_tile(layer, first_input);
        Matrix initial = matrix_wrap_array(layer->output_workspace, tile.column_count, output_dim);
        parameter_draw_values(initial, fan_in, &random);
        kernels.transpose(tile, initial);
    }
    return layer;
}

void linear_layer_free(LinearLayer *layer)
{
    if (!layer)
        return;
    g_free(layer->array_name);
    g_free(layer->tiles);
    g_free(layer->dy_transposed.data);
    g_free(layer->input_workspace);
    g_free(layer->output_workspace);
    g_free(layer);
}

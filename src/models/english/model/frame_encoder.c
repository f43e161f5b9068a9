/* For frame vectors f and g of the two arguments and x = [f; g; f - g], W x = (W1 + W3) f + (W2 - W3) g. Each distinct
   frame of a batch is therefore projected once per argument, however many frame pairs contain it. */
#include "models/english/model/frame_encoder.h"

#include <string.h>

/* The distinct frames that have occurred in one argument position since the cache was reset, one to a row. */
typedef struct ProjectionCache {
    Matrix projection; /* (dim, attention_dim): W1 + W3 for argument 1, W2 - W3 for argument 2 */
    size_t row_count;  /* the rows in use of the next four arrays */
    Matrix vectors, projected, d_projected;
    uint32_t *frame_by_row;
    uint32_t *row_number_by_frame; /* 1 + the row index, or 0 if the frame is not cached */
    uint32_t *batch_rows;          /* the row index of each frame of each pair of the current batch */
    size_t batch_row_capacity;
} ProjectionCache;

typedef struct FrameEncoder {
    Encoder base;
    ArgumentLists frames;
    Matrix frame_vectors;                  /* (frame count + 1, dim); the last row is the placeholder's */
    Parameter weights, bias, score_vector; /* (3 dim, attention_dim), (attention_dim), (attention_dim) */
    Matrix d_weights;
    float *d_score_vector;
    ProjectionCache caches[2];
    bool is_cache_stale; /* the parameters have changed since the caches were reset */

    /* The current batch. */
    const uint32_t *pair_indices;
    float *attention_weights; /* of each pair in turn */
    float *workspace;
    size_t attention_capacity, workspace_capacity;
} FrameEncoder;

static void reset_caches(FrameEncoder *encoder)
{
    Matrix weights = encoder->weights.values;
    size_t dim = encoder->frame_vectors.column_count, block_size = dim * weights.stride;
    for (size_t argument = 0; argument < 2; argument++) {
        ProjectionCache *cache = &encoder->caches[argument];
        for (; cache->row_count; cache->row_count--)
            cache->row_number_by_frame[cache->frame_by_row[cache->row_count - 1]] = 0;
        memcpy(cache->projection.data, matrix_get_row(weights, argument * dim), block_size * sizeof(float));
        kernels.add_scaled(cache->projection.data, matrix_get_row(weights, 2 * dim), argument ? -1 : 1, block_size);
    }
    encoder->is_cache_stale = false;
}

/* Sets batch_rows for one `argument` position, and assigns rows to the frames that are not cached. */
static void assign_cache_rows(FrameEncoder *encoder, size_t argument, size_t batch_size)
{
    ProjectionCache *cache = &encoder->caches[argument];
    size_t batch_row_count = 0;
    for (size_t i = 0, frame_count; i < batch_size; i++) {
        const uint32_t *frames =
            argument_lists_get_items(encoder->frames, encoder->pair_indices[i], argument, &frame_count);
        ENSURE_CAPACITY(cache->batch_rows, cache->batch_row_capacity, batch_row_count + frame_count);
        for (size_t k = 0; k < frame_count; k++) {
            if (!cache->row_number_by_frame[frames[k]]) {
                cache->frame_by_row[cache->row_count++] = frames[k];
                cache->row_number_by_frame[frames[k]] = (uint32_t)cache->row_count;
            }
            cache->batch_rows[batch_row_count++] = cache->row_number_by_frame[frames[k]] - 1;
        }
    }
}

/* Projects the batch's uncached frames in one `argument` position. The bias is included in argument 1's term. */
static void project_frames(FrameEncoder *encoder, size_t argument, size_t batch_size)
{
    ProjectionCache *cache = &encoder->caches[argument];
    size_t first_row = cache->row_count;
    assign_cache_rows(encoder, argument, batch_size);
    Matrix vectors = matrix_slice_rows(cache->vectors, first_row, cache->row_count - first_row);
    Matrix projected = matrix_slice_rows(cache->projected, first_row, cache->row_count - first_row);
    for (size_t i = 0; i < vectors.row_count; i++)
        memcpy(matrix_get_row(vectors, i), matrix_get_row(encoder->frame_vectors, cache->frame_by_row[first_row + i]),
               vectors.stride * sizeof(float));
    if (argument == 0)
        parameter_broadcast_bias(projected, &encoder->bias);
    else
        memset(projected.data, 0, projected.row_count * projected.stride * sizeof(float));
    kernels.multiply(projected, vectors, cache->projection, (ProductOptions){.accumulates = true});
    kernels.exp_2x(projected.data, projected.data, projected.row_count * projected.stride);
}

static void reserve_attention_buffers(FrameEncoder *encoder, size_t batch_size)
{
    for (size_t i = 0, weight_count = 0, left_count, right_count; i < batch_size; i++) {
        argument_lists_get_items(encoder->frames, encoder->pair_indices[i], 0, &left_count);
        argument_lists_get_items(encoder->frames, encoder->pair_indices[i], 1, &right_count);
        weight_count += left_count * right_count;
        ENSURE_CAPACITY(encoder->attention_weights, encoder->attention_capacity, weight_count);
        ENSURE_CAPACITY(encoder->workspace, encoder->workspace_capacity, left_count + right_count);
    }
}

/* Returns operands with no frames that point to the start of the batch, for advance_operands. */
static AttentionOperands get_initial_operands(const FrameEncoder *encoder)
{
    const ProjectionCache *caches = encoder->caches;
    return (AttentionOperands){.row_indices = {caches[0].batch_rows, caches[1].batch_rows},
                               .vectors = {caches[0].vectors.data, caches[1].vectors.data},
                               .projected = {caches[0].projected.data, caches[1].projected.data},
                               .score_vector = encoder->score_vector.values.data,
                               .dim = encoder->frame_vectors.column_count,
                               .attention_dim = encoder->score_vector.values.column_count,
                               .weights = encoder->attention_weights,
                               .workspace = encoder->workspace};
}

/* Advances `operands` from the preceding pair of the batch to pair `batch_index`. */
static void advance_operands(const FrameEncoder *encoder, AttentionOperands *operands, size_t batch_index)
{
    operands->weights += operands->frame_counts[0] * operands->frame_counts[1];
    for (size_t argument = 0; argument < 2; argument++) {
        operands->row_indices[argument] += operands->frame_counts[argument];
        argument_lists_get_items(encoder->frames, encoder->pair_indices[batch_index], argument,
                                 &operands->frame_counts[argument]);
    }
}

static void run_forward(Encoder *base, Matrix output, const uint32_t *pair_indices, bool is_training)
{
    FrameEncoder *encoder = (FrameEncoder *)base;
    encoder->pair_indices = pair_indices;
    /* The backward pass runs over all cached rows, so training starts from empty caches. */
    if (encoder->is_cache_stale || is_training)
        reset_caches(encoder);
    for (size_t argument = 0; argument < 2; argument++)
        project_frames(encoder, argument, output.row_count);
    reserve_attention_buffers(encoder, output.row_count);
    AttentionOperands operands = get_initial_operands(encoder);
    for (size_t i = 0; i < output.row_count; i++) {
        advance_operands(encoder, &operands, i);
        kernels.attention_forward(matrix_get_row(output, i), &operands);
    }
}

static void run_backward(Encoder *base, Matrix d_output, Matrix, AdamStep step)
{
    FrameEncoder *encoder = (FrameEncoder *)base;
    Matrix d_weights = encoder->d_weights, d_projected[2];
    size_t dim = encoder->frame_vectors.column_count, stride = d_weights.stride;
    for (size_t argument = 0; argument < 2; argument++) {
        const ProjectionCache *cache = &encoder->caches[argument];
        d_projected[argument] = matrix_slice_rows(cache->d_projected, 0, cache->row_count);
        memset(d_projected[argument].data, 0, cache->row_count * stride * sizeof(float));
    }
    memset(encoder->d_score_vector, 0, stride * sizeof(float));
    AttentionOperands operands = get_initial_operands(encoder);
    for (size_t i = 0; i < d_output.row_count; i++) {
        advance_operands(encoder, &operands, i);
        kernels.attention_backward((float *[]){d_projected[0].data, d_projected[1].data}, encoder->d_score_vector,
                                   matrix_get_row(d_output, i), &operands);
    }

    /* dW1 and dW2 are the gradients of the two projections, and dW3 = dW1 - dW2. */
    for (size_t argument = 0; argument < 2; argument++) {
        const ProjectionCache *cache = &encoder->caches[argument];
        kernels.multiply(matrix_slice_rows(d_weights, argument * dim, dim),
                         matrix_slice_rows(cache->vectors, 0, cache->row_count), d_projected[argument],
                         (ProductOptions){.transposes_a = true});
    }
    float *d_w3 = memcpy(matrix_get_row(d_weights, 2 * dim), d_weights.data, dim * stride * sizeof(float));
    kernels.add_scaled(d_w3, matrix_get_row(d_weights, dim), -1, dim * stride);

    parameter_update_rows(&encoder->weights, 0, d_weights, step);
    parameter_update_rows(&encoder->score_vector, 0,
                          (Matrix){encoder->d_score_vector, 1, d_weights.column_count, stride}, step);
    parameter_update_bias(&encoder->bias, d_projected[0], encoder->d_score_vector, step);
    encoder->is_cache_stale = true;
}

static void save_weights(Encoder *base, ArrayMap *weights)
{
    FrameEncoder *encoder = (FrameEncoder *)base;
    parameter_save_values(&encoder->weights, weights);
    parameter_save_values(&encoder->bias, weights);
    parameter_save_values(&encoder->score_vector, weights);
}

static Status load_weights(Encoder *base, ArrayMap *weights, Error *err)
{
    FrameEncoder *encoder = (FrameEncoder *)base;
    encoder->is_cache_stale = true;
    TRY(parameter_load_values(&encoder->weights, weights, err));
    TRY(parameter_load_values(&encoder->bias, weights, err));
    return parameter_load_values(&encoder->score_vector, weights, err);
}

const float *frame_encoder_compute_attention(Encoder *encoder, uint32_t pair_index)
{
    g_autofree float *output = g_new(float, encoder->output_dim);
    run_forward(encoder, matrix_wrap_array(output, 1, encoder->output_dim), &pair_index, false);
    return ((FrameEncoder *)encoder)->attention_weights;
}

static ProjectionCache create_cache(size_t max_row_count, size_t dim, size_t attention_dim)
{
    return (ProjectionCache){.projection = matrix_new_padded(dim, attention_dim),
                             .vectors = matrix_new_padded(max_row_count, dim),
                             .projected = matrix_new_padded(max_row_count, attention_dim),
                             .d_projected = matrix_new_padded(max_row_count, attention_dim),
                             .frame_by_row = g_new(uint32_t, max_row_count),
                             .row_number_by_frame = g_new0(uint32_t, max_row_count)};
}

static void clear_cache(ProjectionCache *cache)
{
    g_free(cache->projection.data);
    g_free(cache->vectors.data);
    g_free(cache->projected.data);
    g_free(cache->d_projected.data);
    g_free(cache->frame_by_row);
    g_free(cache->row_number_by_frame);
    g_free(cache->batch_rows);
}

static void free_encoder(Encoder *base)
{
    FrameEncoder *encoder = (FrameEncoder *)base;
    clear_cache(&encoder->caches[0]);
    clear_cache(&encoder->caches[1]);
    parameter_clear(&encoder->weights);
    parameter_clear(&encoder->bias);
    parameter_clear(&encoder->score_vector);
    g_free(encoder->frame_vectors.data);
    g_free(encoder->d_weights.data);
    g_free(encoder->d_score_vector);
    g_free(encoder->attention_weights);
    g_free(encoder->workspace);
    g_free(encoder);
}

Encoder *frame_encoder_new(ArgumentLists frames, Matrix frame_vectors, size_t attention_dim, uint64_t seed)
{
    size_t row_count = frame_vectors.row_count + 1, dim = frame_vectors.column_count;
    FrameEncoder *encoder = g_new(FrameEncoder, 1);
    *encoder = (FrameEncoder){
        .base = {.name = "frame",
                 .output_dim = 3 * dim,
                 .forward = run_forward,
                 .free = free_encoder,
                 .backward = run_backward,
                 .save_weights = save_weights,
                 .load_weights = load_weights},
        .frames = frames,
        .frame_vectors = matrix_new_padded(row_count, dim),
        .weights = parameter_new("attention", 3 * dim, attention_dim, 3 * dim, seed),
        .bias = parameter_new("attention_bias", 1, attention_dim, 3 * dim, seed),
        .score_vector = parameter_new("attention_score", 1, attention_dim, attention_dim, seed),
        .d_weights = matrix_new_padded(3 * dim, attention_dim),
        .d_score_vector = floats_new(floats_get_padded_count(attention_dim)),
        .caches = {create_cache(row_count, dim, attention_dim), create_cache(row_count, dim, attention_dim)},
        .is_cache_stale = true,
    };
    matrix_copy_values(matrix_slice_rows(encoder->frame_vectors, 0, frame_vectors.row_count), frame_vectors);
    return &encoder->base;
}

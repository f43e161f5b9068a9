#include "models/japanese/rae/unfolding_decoder.h"

#include "math/kernels/kernels.h"

/* The rows of a level are processed in tiles, which stay in the cache between a product and its activations. */
constexpr size_t TILE_ROW_COUNT = 96;

/* One vector to unfold into two children. The children of step s have the slots 2 s (left) and 2 s + 1 (right). */
typedef struct UnfoldingStep {
    uint32_t node_index;
    /* These two are unused in level 0. */
    uint32_t source_slot; /* the child slot that this vector comes from */
    float norm;           /* before normalisation */
} UnfoldingStep;

/* The steps of level 0 are the encoder's rows. Each later level has the children of the previous one that are internal
   nodes. The steps of a level are independent of each other. */
struct UnfoldingDecoder {
    PaddedLayer layer;
    GArray *steps;        /* UnfoldingStep */
    GArray *level_starts; /* size_t: the first step of each level, followed by the number of steps */
    Matrix parents;       /* (step_count, dim) */
    Matrix children;      /* (step_count, 2 dim): the pre-activations, each overwritten by its gradient */
    ScratchMatrix parents_scratch, children_scratch, gradient_scratch;
};

UnfoldingDecoder *unfolding_decoder_new(Matrix weights)
{
    UnfoldingDecoder *decoder = g_new(UnfoldingDecoder, 1);
    *decoder = (UnfoldingDecoder){.layer = padded_layer_new(weights),
                                  .steps = g_array_new(false, false, sizeof(UnfoldingStep)),
                                  .level_starts = g_array_new(false, false, sizeof(size_t))};
    return decoder;
}

void unfolding_decoder_free(UnfoldingDecoder *decoder)
{
    if (!decoder)
        return;
    padded_layer_clear(&decoder->layer);
    g_array_unref(decoder->steps);
    g_array_unref(decoder->level_starts);
    scratch_matrix_clear(&decoder->parents_scratch);
    scratch_matrix_clear(&decoder->children_scratch);
    scratch_matrix_clear(&decoder->gradient_scratch);
    g_free(decoder);
}

static UnfoldingStep *get_step(const UnfoldingDecoder *decoder, size_t step_index)
{
    return &g_array_index(decoder->steps, UnfoldingStep, step_index);
}

static size_t get_level_start(const UnfoldingDecoder *decoder, size_t level)
{
    return g_array_index(decoder->level_starts, size_t, level);
}

/* Returns the number of steps in the tile of `level` that starts at `first_step`. */
static size_t get_tile_size(const UnfoldingDecoder *decoder, size_t level, size_t first_step)
{
    return MIN(TILE_ROW_COUNT, get_level_start(decoder, level + 1) - first_step);
}

/* Returns a queue that prefetches the vectors of the tile from `first_step`. It borrows `ranges`. */
static PrefetchQueue create_tile_prefetch(const UnfoldingDecoder *decoder, size_t first_step,
                                          PrefetchRange ranges[static 2])
{
    size_t end_step = MIN(first_step + TILE_ROW_COUNT, decoder->steps->len);
    ranges[0] =
        (PrefetchRange){matrix_get_row(decoder->children, first_step), matrix_get_row(decoder->children, end_step)};
    ranges[1] =
        (PrefetchRange){matrix_get_row(decoder->parents, first_step), matrix_get_row(decoder->parents, end_step)};
    return (PrefetchQueue){.head = ranges, .end = ranges + 2};
}

static float *get_slot_vector(const UnfoldingDecoder *decoder, size_t slot)
{
    return matrix_get_row(decoder->children, slot / 2) + slot % 2 * decoder->parents.column_count;
}

static uint32_t get_slot_node_index(const UnfoldingDecoder *decoder, const Composition *composition, size_t slot)
{
    const CompositionNode *parent = composition_get_node(composition, get_step(decoder, slot / 2)->node_index);
    return slot % 2 ? parent->right_index : parent->left_index;
}

/* Lists the steps in breadth-first order, and reserves their matrices. */
static void plan_steps(UnfoldingDecoder *decoder, const RecursiveEncoder *encoder)
{
    g_array_set_size(decoder->steps, encoder->node_by_row->len);
    for (size_t row = 0; row < encoder->node_by_row->len; row++)
        get_step(decoder, row)->node_index = g_array_index(encoder->node_by_row, uint32_t, row);
    size_t level_start = 0;
    g_array_set_size(decoder->level_starts, 0);
    g_array_append_val(decoder->level_starts, level_start);
    while (level_start < decoder->steps->len) {
        size_t level_end = decoder->steps->len;
        g_array_append_val(decoder->level_starts, level_end);
        for (size_t slot = 2 * level_start; slot < 2 * level_end; slot++) {
            UnfoldingStep step = {.node_index = get_slot_node_index(decoder, encoder->composition, slot),
                                  .source_slot = (uint32_t)slot};
            if (composition_get_node(encoder->composition, step.node_index)->height)
                g_array_append_val(decoder->steps, step);
        }
        level_start = level_end;
    }
    size_t dim = encoder->embeddings.column_count;
    decoder->parents = scratch_matrix_reserve(&decoder->parents_scratch, decoder->steps->len, dim);
    decoder->children = scratch_matrix_reserve(&decoder->children_scratch, decoder->steps->len, 2 * dim);
}

/* Returns |y - embedding|^2, where y is the activation of `leaf`. Both have unit length, so that equals
   2 - 2 y . embedding. Overwrites `leaf` with the gradient of the dot product. */
static double compute_leaf_loss(float *leaf, const float *embedding, size_t dim)
{
    float norm = kernels.unit_tanh_forward(leaf, leaf, dim);
    return 2 - 2 * (double)kernels.unit_tanh_backward(leaf, embedding, leaf, norm, dim);
}

/* Unfolds `step_count` steps from `first_step`. Each internal child becomes the parent of step `*next_step`, which is
   then incremented. Returns the loss of the other children. */
static double forward_tile(UnfoldingDecoder *decoder, const RecursiveEncoder *encoder, size_t first_step,
                           size_t step_count, size_t *next_step)
{
    const Composition *composition = encoder->composition;
    size_t dim = decoder->parents.column_count;
    PrefetchRange ranges[2];
    PrefetchQueue next_tile = create_tile_prefetch(decoder, first_step + step_count, ranges);
    padded_layer_forward(&decoder->layer, matrix_slice_rows(decoder->children, first_step, step_count),
                         matrix_slice_rows(decoder->parents, first_step, step_count), &next_tile);
    double loss = 0;
    for (size_t slot = 2 * first_step; slot < 2 * (first_step + step_count); slot++) {
        const CompositionNode *child =
            composition_get_node(composition, get_slot_node_index(decoder, composition, slot));
        float *child_vector = get_slot_vector(decoder, slot);
        if (child->height) {
            get_step(decoder, *next_step)->norm =
                kernels.unit_tanh_forward(matrix_get_row(decoder->parents, *next_step), child_vector, dim);
            ++*next_step;
        } else {
            loss += compute_leaf_loss(child_vector, matrix_get_row(encoder->embeddings, child->word_id), dim);
        }
    }
    return loss;
}

double unfolding_decoder_forward(UnfoldingDecoder *decoder, const RecursiveEncoder *encoder)
{
    padded_layer_reload_weights(&decoder->layer);
    plan_steps(decoder, encoder);
    size_t next_step = encoder->vectors.row_count;
    matrix_copy_values(matrix_slice_rows(decoder->parents, 0, next_step), encoder->vectors);
    double loss = 0;
    for (size_t level = 0; level + 1 < decoder->level_starts->len; level++)
        for (size_t step = get_level_start(decoder, level); step < get_level_start(decoder, level + 1);
             step += TILE_ROW_COUNT)
            loss += forward_tile(decoder, encoder, step, get_tile_size(decoder, level, step), &next_step);
    return loss;
}

/* Sets `d_parents` for as many steps from `first_step` as it has rows, and adds to the gradient of the weights. */
static void backward_tile(UnfoldingDecoder *decoder, size_t first_step, Matrix d_parents)
{
    Matrix d_children = matrix_slice_rows(decoder->children, first_step, d_parents.row_count);
    padded_layer_backward(&decoder->layer, d_parents, d_children);
    PrefetchRange ranges[2];
    PrefetchQueue next_tile = create_tile_prefetch(decoder, first_step + d_parents.row_count, ranges);
    padded_layer_accumulate_gradient(
        &decoder->layer, matrix_slice_rows(decoder->parents, first_step, d_parents.row_count), d_children, &next_tile);
}

Matrix unfolding_decoder_backward(UnfoldingDecoder *decoder, Matrix d_weights)
{
    size_t dim = decoder->parents.column_count, root_count = get_level_start(decoder, 1);
    Matrix d_parents = scratch_matrix_reserve(&decoder->gradient_scratch, MAX(root_count, TILE_ROW_COUNT), dim);
    for (size_t level = decoder->level_starts->len - 2; level > 0; level--) {
        for (size_t first_step = get_level_start(decoder, level); first_step < get_level_start(decoder, level + 1);
             first_step += TILE_ROW_COUNT) {
            size_t step_count = get_tile_size(decoder, level, first_step);
            backward_tile(decoder, first_step, matrix_slice_rows(d_parents, 0, step_count));
            for (size_t i = 0; i < step_count; i++) {
                const UnfoldingStep *step = get_step(decoder, first_step + i);
                kernels.unit_tanh_backward(get_slot_vector(decoder, step->source_slot), matrix_get_row(d_parents, i),
                                           matrix_get_row(decoder->parents, first_step + i), step->norm, dim);
            }
        }
    }
    for (size_t step = 0; step < root_count; step += TILE_ROW_COUNT)
        backward_tile(decoder, step, matrix_slice_rows(d_parents, step, get_tile_size(decoder, 0, step)));
    padded_layer_take_gradient(&decoder->layer, d_weights);
    return matrix_slice_rows(d_parents, 0, root_count);
}

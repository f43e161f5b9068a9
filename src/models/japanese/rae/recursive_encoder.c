#include "models/japanese/rae/recursive_encoder.h"

#include <string.h>

#include "math/kernels/kernels.h"

RecursiveEncoder *recursive_encoder_new(Matrix embeddings, Matrix weights)
{
    RecursiveEncoder *encoder = g_new(RecursiveEncoder, 1);
    *encoder = (RecursiveEncoder){.embeddings = embeddings,
                                  .layer = padded_layer_new(weights),
                                  .row_by_node = g_array_new(false, false, sizeof(uint32_t)),
                                  .node_by_row = g_array_new(false, false, sizeof(uint32_t)),
                                  .level_ends = g_array_new(false, true, sizeof(uint32_t)),
                                  .norms = g_array_new(false, false, sizeof(float))};
    return encoder;
}

void recursive_encoder_free(RecursiveEncoder *encoder)
{
    if (!encoder)
        return;
    padded_layer_clear(&encoder->layer);
    g_array_unref(encoder->row_by_node);
    g_array_unref(encoder->node_by_row);
    g_array_unref(encoder->level_ends);
    g_array_unref(encoder->norms);
    scratch_matrix_clear(&encoder->children_scratch);
    scratch_matrix_clear(&encoder->vectors_scratch);
    scratch_matrix_clear(&encoder->gradient_scratch);
    g_free(encoder);
}

/* Assigns rows to the internal nodes with a counting sort by height. Returns the number of rows. */
static size_t sort_nodes_by_height(RecursiveEncoder *encoder)
{
    const Composition *composition = encoder->composition;
    size_t node_count = composition->nodes->len, max_height = 0;
    for (size_t i = 0; i < node_count; i++)
        max_height = MAX(max_height, composition_get_node(composition, i)->height);

    /* Each element is first a level's size, then its next free row, and finally its end. */
    g_array_set_size(encoder->level_ends, 0);
    uint32_t *next_rows = (uint32_t *)g_array_set_size(encoder->level_ends, max_height + 1)->data;
    for (size_t i = 0; i < node_count; i++)
        next_rows[composition_get_node(composition, i)->height]++;
    next_rows[0] = 0;
    uint32_t row_count = 0;
    for (size_t height = 1; height <= max_height; height++) {
        uint32_t level_size = next_rows[height];
        next_rows[height] = row_count;
        row_count += level_size;
    }

    uint32_t *row_by_node = (uint32_t *)g_array_set_size(encoder->row_by_node, node_count)->data;
    uint32_t *node_by_row = (uint32_t *)g_array_set_size(encoder->node_by_row, row_count)->data;
    for (size_t i = 0; i < node_count; i++) {
        uint32_t height = composition_get_node(composition, i)->height;
        if (height) {
            row_by_node[i] = next_rows[height]++;
            node_by_row[row_by_node[i]] = (uint32_t)i;
        }
    }
    return row_count;
}

static const CompositionNode *get_node_at_row(const RecursiveEncoder *encoder, size_t row)
{
    return composition_get_node(encoder->composition, g_array_index(encoder->node_by_row, uint32_t, row));
}

const float *recursive_encoder_get_vector(const RecursiveEncoder *encoder, uint32_t node_index)
{
    const CompositionNode *node = composition_get_node(encoder->composition, node_index);
    return node->height ? matrix_get_row(encoder->vectors, g_array_index(encoder->row_by_node, uint32_t, node_index))
                        : matrix_get_row(encoder->embeddings, node->word_id);
}

void recursive_encoder_forward(RecursiveEncoder *encoder, const Composition *composition)
{
    encoder->composition = composition;
    size_t row_count = sort_nodes_by_height(encoder), dim = encoder->embeddings.column_count;
    encoder->children = scratch_matrix_reserve(&encoder->children_scratch, row_count, 2 * dim);
    encoder->vectors = scratch_matrix_reserve(&encoder->vectors_scratch, row_count, dim);
    float *norms = (float *)g_array_set_size(encoder->norms, row_count)->data;
    const uint32_t *level_ends = (uint32_t *)encoder->level_ends->data;
    for (size_t height = 1; height < encoder->level_ends->len; height++) {
        size_t first_row = level_ends[height - 1], level_size = level_ends[height] - first_row;
        for (size_t row = first_row; row < level_ends[height]; row++) {
            const CompositionNode *node = get_node_at_row(encoder, row);
            float *children = matrix_get_row(encoder->children, row);
            memcpy(children, recursive_encoder_get_vector(encoder, node->left_index), dim * sizeof(float));
            memcpy(children + dim, recursive_encoder_get_vector(encoder, node->right_index), dim * sizeof(float));
        }
        padded_layer_forward(&encoder->layer, matrix_slice_rows(encoder->vectors, first_row, level_size),
                             matrix_slice_rows(encoder->children, first_row, level_size), nullptr);
        for (size_t row = first_row; row < level_ends[height]; row++) {
            float *vector = matrix_get_row(encoder->vectors, row);
            norms[row] = kernels.unit_tanh_forward(vector, vector, dim);
        }
    }
}

/* The word embeddings are fixed, so only an internal node receives `gradient`. */
static void accumulate_child_gradient(const RecursiveEncoder *encoder, Matrix d_vectors, uint32_t child_index,
                                      const float *gradient)
{
    if (composition_get_node(encoder->composition, child_index)->height)
        kernels.add_scaled(matrix_get_row(d_vectors, g_array_index(encoder->row_by_node, uint32_t, child_index)),
                           gradient, 1, d_vectors.column_count);
}

void recursive_encoder_backward(RecursiveEncoder *encoder, Matrix d_vectors, Matrix d_weights)
{
    size_t dim = encoder->embeddings.column_count;
    const uint32_t *level_ends = (uint32_t *)encoder->level_ends->data;
    for (size_t height = encoder->level_ends->len - 1; height > 0; height--) {
        size_t first_row = level_ends[height - 1], level_size = level_ends[height] - first_row;
        for (size_t row = first_row; row < level_ends[height]; row++) {
            float *d_vector = matrix_get_row(d_vectors, row);
            kernels.unit_tanh_backward(d_vector, d_vector, matrix_get_row(encoder->vectors, row),
                                       g_array_index(encoder->norms, float, row), dim);
        }
        Matrix d_level = matrix_slice_rows(d_vectors, first_row, level_size);
        padded_layer_accumulate_gradient(&encoder->layer, matrix_slice_rows(encoder->children, first_row, level_size),
                                         d_level, nullptr);
        if (height == 1) /* all children are words */
            break;
        Matrix d_children = scratch_matrix_reserve(&encoder->gradient_scratch, level_size, 2 * dim);
        padded_layer_backward(&encoder->layer, d_children, d_level);
        for (size_t i = 0; i < level_size; i++) {
            const CompositionNode *node = get_node_at_row(encoder, first_row + i);
            accumulate_child_gradient(encoder, d_vectors, node->left_index, matrix_get_row(d_children, i));
            accumulate_child_gradient(encoder, d_vectors, node->right_index, matrix_get_row(d_children, i) + dim);
        }
    }
    padded_layer_take_gradient(&encoder->layer, d_weights);
}

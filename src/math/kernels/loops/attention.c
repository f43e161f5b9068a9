/* Attention over all combinations of two arguments' frames.

   For frame vectors f and g, x = [f; g; f - g] has the score z . tanh(W x + b). The output is the sum of all x,
   weighted by the softmax of their scores. */
#include "math/kernels/loops/simd.h"

INLINE const float *get_frame_vector(const AttentionOperands *operands, size_t argument, size_t frame_index)
{
    return operands->vectors[argument] +
           operands->row_indices[argument][frame_index] * floats_get_padded_count(operands->dim);
}

INLINE size_t get_term_offset(const AttentionOperands *operands, size_t argument, size_t frame_index)
{
    return operands->row_indices[argument][frame_index] * floats_get_padded_count(operands->attention_dim);
}

/* Returns tanh(p + q) from left = e^2p and right = e^2q, so a frame pair costs one division and no exponential. */
INLINE FloatVector compute_tanh_of_sum(FloatVector left, FloatVector right)
{
    return 1 - 2 / multiply_add(left, right, broadcast_float(1));
}

static void apply_softmax(float *x, size_t count, float max_score)
{
    FOR_EACH_VECTOR(i, n, count, store_floats(x + i, compute_exp(load_floats(x + i, n) - max_score), n));
    FloatVector sum = {};
    FOR_EACH_VECTOR(i, n, count, sum += load_floats(x + i, n));
    float scale = 1 / sum_lanes(sum);
    FOR_EACH_VECTOR(i, n, count, store_floats(x + i, load_floats(x + i, n) * scale, n));
}

static void compute_weights(const AttentionOperands *operands)
{
    float *score = operands->weights, max_score = -INFINITY;
    for (size_t a = 0; a < operands->frame_counts[0]; a++) {
        const float *left = operands->projected[0] + get_term_offset(operands, 0, a);
        for (size_t b = 0; b < operands->frame_counts[1]; b++, score++) {
            const float *right = operands->projected[1] + get_term_offset(operands, 1, b);
            /* tanh = 1 - 2 / (left right + 1), and the softmax ignores the constant term. */
            FloatVector sum = {};
            for (size_t i = 0; i < operands->attention_dim; i += LANE_COUNT)
                sum += load_floats(operands->score_vector + i, LANE_COUNT) /
                       multiply_add(load_floats(left + i, LANE_COUNT), load_floats(right + i, LANE_COUNT),
                                    broadcast_float(1));
            *score = -2 * sum_lanes(sum);
            max_score = *score > max_score ? *score : max_score;
        }
    }
    apply_softmax(operands->weights, operands->frame_counts[0] * operands->frame_counts[1], max_score);
}

void KERNEL(attention_forward)(float *output, const AttentionOperands *operands)
{
    compute_weights(operands);
    size_t row_count = operands->frame_counts[0], column_count = operands->frame_counts[1], dim = operands->dim;
    float *marginals[] = {operands->workspace, operands->workspace + row_count};
    memset(marginals[1], 0, column_count * sizeof(float));
    for (size_t a = 0; a < row_count; a++) {
        float sum = 0;
        for (size_t b = 0; b < column_count; b++) {
            sum += operands->weights[a * column_count + b];
            marginals[1][b] += operands->weights[a * column_count + b];
        }
        marginals[0][a] = sum;
    }
    FOR_EACH_VECTOR(i, n, dim, {
        FloatVector weighted_sums[2] = {};
        for (size_t argument = 0; argument < 2; argument++)
            for (size_t k = 0; k < operands->frame_counts[argument]; k++)
                weighted_sums[argument] =
                    multiply_add(load_floats(get_frame_vector(operands, argument, k) + i, LANE_COUNT),
                                 broadcast_float(marginals[argument][k]), weighted_sums[argument]);
        store_floats(output + i, weighted_sums[0], n);
        store_floats(output + dim + i, weighted_sums[1], n);
        store_floats(output + 2 * dim + i, weighted_sums[0] - weighted_sums[1], n);
    });
}

/* Replaces the weight of each frame pair by the gradient of its score. */
static void backpropagate_softmax(const float *d_output, const AttentionOperands *operands)
{
    size_t row_count = operands->frame_counts[0], column_count = operands->frame_counts[1], dim = operands->dim;
    /* The gradient of a frame pair's weight is the sum of its two frames' contributions. */
    float *contributions[] = {operands->workspace, operands->workspace + row_count};
    for (size_t argument = 0; argument < 2; argument++) {
        for (size_t k = 0; k < operands->frame_counts[argument]; k++) {
            FloatVector sum = {};
            FOR_EACH_VECTOR(i, n, dim, {
                FloatVector d = multiply_add(load_floats(d_output + 2 * dim + i, n), broadcast_float(argument ? -1 : 1),
                                             load_floats(d_output + argument * dim + i, n));
                sum = multiply_add(d, load_floats(get_frame_vector(operands, argument, k) + i, LANE_COUNT), sum);
            });
            contributions[argument][k] = sum_lanes(sum);
        }
    }
    FloatVector sum = {};
    for (size_t a = 0; a < row_count; a++)
        FOR_EACH_VECTOR(b, n, column_count,
                        sum = multiply_add(load_floats(operands->weights + a * column_count + b, n),
                                           load_floats(contributions[1] + b, n) + contributions[0][a], sum));
    float mean = sum_lanes(sum);
    for (size_t a = 0; a < row_count; a++)
        for (size_t b = 0; b < column_count; b++)
            operands->weights[a * column_count + b] *= contributions[0][a] + contributions[1][b] - mean;
}

/* The number of vectors of a term that the backward pass processes together. */
constexpr size_t MAX_GROUP_SIZE = 4;

/* Adds a b to the vector at `sum`. */
INLINE void add_product(float *sum, FloatVector a, FloatVector b)
{
    store_floats(sum, multiply_add(a, b, load_floats(sum, LANE_COUNT)), LANE_COUNT);
}

/* Backpropagates the scores to `group_size` vectors of the terms, from column `first_column`. */
INLINE void backpropagate_scores(float *d_lefts, float *d_rights, float *d_score_vector,
                                 const AttentionOperands *operands, size_t first_column, size_t group_size)
{
    const float *d_pair = operands->weights, *z = operands->score_vector + first_column;
    FloatVector d_z[MAX_GROUP_SIZE] = {};
    for (size_t a = 0; a < operands->frame_counts[0]; a++) {
        size_t left_offset = get_term_offset(operands, 0, a) + first_column;
        FloatVector d_left[MAX_GROUP_SIZE] = {};
        for (size_t b = 0; b < operands->frame_counts[1]; b++, d_pair++) {
            size_t right_offset = get_term_offset(operands, 1, b) + first_column;
            FloatVector d_score = broadcast_float(*d_pair);
            FOR_UNROLLED (j, group_size) {
                size_t i = j * LANE_COUNT;
                FloatVector t = compute_tanh_of_sum(load_floats(operands->projected[0] + left_offset + i, LANE_COUNT),
                                                    load_floats(operands->projected[1] + right_offset + i, LANE_COUNT));
                FloatVector weighted = t * d_score, d_term = multiply_add(-weighted, t, d_score); /* without z */
                d_z[j] += weighted;
                d_left[j] += d_term;
                add_product(d_rights + right_offset + i, d_term, load_floats(z + i, LANE_COUNT));
            }
        }
        FOR_UNROLLED (j, group_size)
            add_product(d_lefts + left_offset + j * LANE_COUNT, d_left[j], load_floats(z + j * LANE_COUNT, LANE_COUNT));
    }
    FOR_UNROLLED (j, group_size)
        add_product(d_score_vector + first_column + j * LANE_COUNT, d_z[j], broadcast_float(1));
}

void KERNEL(attention_backward)(float *const d_projected[2], float *d_score_vector, const float *d_output,
                                const AttentionOperands *operands)
{
    backpropagate_softmax(d_output, operands);
    const AttentionOperands local = *operands; /* the stores below could alias the original's fields */
    size_t i = 0;
    FOR_UNROLLED (k, MAX_GROUP_SIZE) {
        size_t group_size = MAX_GROUP_SIZE - k;
        for (; i + (group_size - 1) * LANE_COUNT < local.attention_dim; i += group_size * LANE_COUNT)
            backpropagate_scores(d_projected[0], d_projected[1], d_score_vector, &local, i, group_size);
    }
}

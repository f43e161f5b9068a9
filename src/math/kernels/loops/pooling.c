/* Mean, min and max pooling of word vectors, and the update of those vectors. */
#include "math/kernels/loops/simd.h"

/* The number of vectors of a row that are pooled together. Each needs five registers. */
constexpr size_t GROUP_SIZE = LANE_COUNT == 16 ? 1 : 2;

typedef struct PooledVector {
    FloatVector sum, min, max, min_index, max_index;
} PooledVector;

/* Returns how many lanes of the vector at `first_column` are within a row of `dim` columns. */
INLINE size_t count_valid_lanes(size_t first_column, size_t dim)
{
    return first_column < dim ? get_min_size(dim - first_column, LANE_COUNT) : 0;
}

/* Pools the GROUP_SIZE vectors that start at column `first_column`. */
INLINE void pool_columns(float *output, uint32_t *extremum_indices, const float *const *rows, size_t row_count,
                         size_t dim, size_t first_column)
{
    PooledVector group[GROUP_SIZE];
    FOR_UNROLLED (j, GROUP_SIZE) {
        FloatVector x = load_floats(rows[0] + first_column + j * LANE_COUNT, LANE_COUNT);
        group[j] = (PooledVector){.sum = x, .min = x, .max = x};
    }
    IntVector row_index = {};
    __builtin_prefetch(rows[POOL_PREFETCH_DISTANCE] + first_column);
    for (size_t t = 1; t < row_count; t++) {
        __builtin_prefetch(rows[POOL_PREFETCH_DISTANCE + t] + first_column);
        row_index += 1;
        FOR_UNROLLED (j, GROUP_SIZE) {
            PooledVector *pooled = &group[j];
            FloatVector x = load_floats(rows[t] + first_column + j * LANE_COUNT, LANE_COUNT);
            FloatVector min = compute_min(x, pooled->min), max = compute_max(x, pooled->max);
            if (extremum_indices) { /* integer comparisons use other execution ports than min and max */
                pooled->min_index =
                    select_lanes((IntVector)min == (IntVector)pooled->min, pooled->min_index, (FloatVector)row_index);
                pooled->max_index =
                    select_lanes((IntVector)max == (IntVector)pooled->max, pooled->max_index, (FloatVector)row_index);
            }
            pooled->sum += x;
            pooled->min = min;
            pooled->max = max;
        }
    }
    FOR_UNROLLED (j, GROUP_SIZE) {
        size_t i = first_column + j * LANE_COUNT, n = count_valid_lanes(i, dim);
        store_floats(output + i, group[j].sum * (1.0f / (float)row_count), n);
        store_floats(output + dim + i, group[j].min, n);
        store_floats(output + 2 * dim + i, group[j].max, n);
        if (extremum_indices)
            store_floats(extremum_indices + i,
                         (FloatVector)((UintVector)group[j].min_index | (UintVector)group[j].max_index << 16),
                         LANE_COUNT);
    }
}

void KERNEL(pool_forward)(float *output, uint32_t *extremum_indices, const float *const *rows, size_t row_count,
                          size_t dim)
{
    /* Two expansions, so that the inner loop does not test extremum_indices. */
    for (size_t i = 0; i < dim; i += GROUP_SIZE * LANE_COUNT) {
        if (extremum_indices)
            pool_columns(output, extremum_indices, rows, row_count, dim, i);
        else
            pool_columns(output, nullptr, rows, row_count, dim, i);
    }
}

/* One vector of columns of an argument's gradient, in the form that each of its tokens reads. */
typedef struct PooledGradient {
    FloatVector d_sum, d_min, d_max;
    UintVector min_index, max_index;
} PooledGradient;

/* Applies updates[token_index].   gradient: (stride / LANE_COUNT) */
INLINE void update_token(const TokenUpdate *updates, uint32_t token_index, bool is_last, const PooledGradient *gradient,
                         size_t stride, AdamStep step)
{
    const float *previous_sum = updates[token_index].previous_sum;
    float *destination = updates[token_index].destination;
    TokenUpdate upcoming = updates[token_index + UPDATE_PREFETCH_DISTANCE];
    size_t upcoming_stride = upcoming.is_last ? stride : 0;
    for (size_t line = 0; line < stride; line += CACHE_LINE_FLOAT_COUNT) {
        FOR_UNROLLED (k, 3)
            __builtin_prefetch(upcoming.destination + k * upcoming_stride + line, 1);
        FOR_UNROLLED (j, CACHE_LINE_FLOAT_COUNT / LANE_COUNT) {
            size_t i = line + j * LANE_COUNT;
            const PooledGradient *columns = gradient++;
            FloatVector d_min = select_lanes(columns->min_index == token_index, columns->d_min, (FloatVector){});
            FloatVector d_max = select_lanes(columns->max_index == token_index, columns->d_max, (FloatVector){});
            FloatVector sum = (d_min + columns->d_sum) + (d_max + load_floats(previous_sum + i, LANE_COUNT));
            if (is_last)
                apply_adam(destination + i, destination + stride + i, destination + 2 * stride + i, sum, LANE_COUNT,
                           step);
            else
                store_floats(destination + i, sum, LANE_COUNT);
        }
    }
}

void KERNEL(pool_backward)(const TokenUpdate *updates, size_t row_count, const float *d_output,
                           const uint32_t *extremum_indices, size_t dim, float *workspace, AdamStep step)
{
    size_t stride = floats_get_padded_count(dim);
    PooledGradient *gradient = (PooledGradient *)workspace;
    for (size_t i = 0; i < stride; i += LANE_COUNT) {
        size_t n = count_valid_lanes(i, dim);
        UintVector indices = (UintVector)load_floats(extremum_indices + i, n);
        gradient[i / LANE_COUNT] = (PooledGradient){.d_sum = load_floats(d_output + i, n) * (1 / (float)row_count),
                                                    .d_min = load_floats(d_output + dim + i, n),
                                                    .d_max = load_floats(d_output + 2 * dim + i, n),
                                                    .min_index = indices & 0xffff,
                                                    .max_index = indices >> 16};
    }
    for (uint32_t t = 0; t < row_count; t++) {
        if (updates[t].is_last)
            update_token(updates, t, true, gradient, stride, step);
        else
            update_token(updates, t, false, gradient, stride, step);
    }
}

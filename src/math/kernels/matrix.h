/* Row-major float matrices, and their aligned storage. */
#pragma once

#include <stddef.h>

/* The number of floats in the widest SIMD vector. A "padded" row is a multiple of this long, with zeros after its last
   value. */
constexpr size_t MAX_LANE_COUNT = 16;

/* Returns `float_count` rounded up to the length of a padded row. */
static inline size_t floats_get_padded_count(size_t float_count)
{
    return (float_count + MAX_LANE_COUNT - 1) / MAX_LANE_COUNT * MAX_LANE_COUNT;
}

/* Returns `float_count` zeros, aligned to 64 bytes and on huge pages if large. The caller frees them with g_free. */
float *floats_new(size_t float_count);

/* Like floats_new, but uninitialised: pages that are never written use no physical memory. */
float *floats_new_uninitialised(size_t float_count);

/* A view: it does not own `data`. */
typedef struct Matrix {
    float *data;
    size_t row_count, column_count;
    size_t stride; /* floats from the start of one row to the start of the next */
} Matrix;

/* Returns a zero matrix with padded rows. The caller frees its `data` with g_free. */
Matrix matrix_new_padded(size_t row_count, size_t column_count);

/* Returns a view of `data` with contiguous rows. `data` may be const if the view is only read. */
static inline Matrix matrix_wrap_array(const float *data, size_t row_count, size_t column_count)
{
    return (Matrix){(float *)data, row_count, column_count, column_count};
}

/* Returns the first element of row `row_index`. */
static inline float *matrix_get_row(Matrix matrix, size_t row_index)
{
    return matrix.data + row_index * matrix.stride;
}

/* Returns a view of `row_count` rows, starting at `first_row`. */
static inline Matrix matrix_slice_rows(Matrix matrix, size_t first_row, size_t row_count)
{
    return (Matrix){matrix_get_row(matrix, first_row), row_count, matrix.column_count, matrix.stride};
}

/* Returns a view of `column_count` columns, starting at `first_column`. */
static inline Matrix matrix_slice_columns(Matrix matrix, size_t first_column, size_t column_count)
{
    return (Matrix){matrix.data + first_column, matrix.row_count, column_count, matrix.stride};
}

/* Copies `source` to `destination`. They have the same shape; their strides may differ. */
void matrix_copy_values(Matrix destination, Matrix source);

/* A reusable matrix buffer that grows to the largest row count requested. Each row is followed by a constant 1, so that
   a matrix product also applies the bias. */
#pragma once

#include "math/kernels/matrix.h"

/* Zero-initialise before use. */
typedef struct ScratchMatrix {
    float *data;
    size_t row_capacity;
} ScratchMatrix;

/* Returns a (row_count, column_count) view of `scratch`, valid until the next call. Earlier contents may be lost.
   `column_count` must be the same in every call. */
Matrix scratch_matrix_reserve(ScratchMatrix *scratch, size_t row_count, size_t column_count);
/* Frees the buffer of `scratch`. */
void scratch_matrix_clear(ScratchMatrix *scratch);

/* Widens `view`, which is any range of rows from scratch_matrix_reserve, to include the column of ones. */
static inline Matrix scratch_matrix_include_bias(Matrix view)
{
    view.column_count++;
    return view;
}

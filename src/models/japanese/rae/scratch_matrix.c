#include "models/japanese/rae/scratch_matrix.h"

#include <glib.h>

Matrix scratch_matrix_reserve(ScratchMatrix *scratch, size_t row_count, size_t column_count)
{
    size_t stride = floats_get_padded_count(column_count + 1);
    if (row_count > scratch->row_capacity || !scratch->data) {
        g_free(scratch->data);
        scratch->row_capacity = row_count + row_count / 2 + 1;
        scratch->data = floats_new(scratch->row_capacity * stride);
        for (size_t row = 0; row < scratch->row_capacity; row++)
            scratch->data[row * stride + column_count] = 1;
    }
    return (Matrix){scratch->data, row_count, column_count, stride};
}

void scratch_matrix_clear(ScratchMatrix *scratch)
{
    g_free(scratch->data);
    *scratch = (ScratchMatrix){};
}

#include "math/kernels/matrix.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

constexpr size_t CACHE_LINE_BYTES = 64;
constexpr size_t HUGE_PAGE_BYTES = 2 << 20;

float *floats_new_uninitialised(size_t float_count)
{
    size_t byte_count = MAX(float_count, 1) * sizeof(float);
    bool is_large = byte_count >= HUGE_PAGE_BYTES;
    void *memory = nullptr;
    if (posix_memalign(&memory, is_large ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES, byte_count) != 0)
        g_error("failed to allocate %zu bytes", byte_count);
    if (is_large) /* rows are read in random order, so with small pages each would cause a TLB miss */
        madvise(memory, byte_count, MADV_HUGEPAGE);
    return memory;
}

float *floats_new(size_t float_count)
{
    return memset(floats_new_uninitialised(float_count), 0, float_count * sizeof(float));
}

Matrix matrix_new_padded(size_t row_count, size_t column_count)
{
    size_t stride = floats_get_padded_count(column_count);
    return (Matrix){floats_new(row_count * stride), row_count, column_count, stride};
}

void matrix_copy_values(Matrix destination, Matrix source)
{
    for (size_t i = 0; i < source.row_count; i++)
        memcpy(matrix_get_row(destination, i), matrix_get_row(source, i), source.column_count * sizeof(float));
}

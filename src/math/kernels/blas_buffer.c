#include "math/kernels/blas_buffer.h"

#include <cblas.h>
#include <glib.h>
#include <sys/mman.h>

void blas_buffer_reserve()
{
    constexpr size_t BUFFER_BYTES = (128 << 20) + 8192;
    static bool is_reserved;
    if (is_reserved)
        return;
    void *probe = mmap(nullptr, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (probe == MAP_FAILED)
        g_error("failed to allocate %zu bytes for OpenBLAS", BUFFER_BYTES);
    munmap(probe, BUFFER_BYTES);
    /* dsyrk has no small-matrix kernel, so it allocates the buffer, which OpenBLAS then keeps. */
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, 1, 1, 1, &(double){}, 1, 0, &(double){}, 1);
    is_reserved = true;
}

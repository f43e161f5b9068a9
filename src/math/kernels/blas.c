#include "math/kernels/blas.h"

#include <cblas.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#include "math/kernels/blas_buffer.h"
#include "math/kernels/cpu.h"

/* LAPACK's symmetric eigensolver, which OpenBLAS includes. The last two arguments are Fortran's hidden string
   lengths. */
void dsyev_(const char *job, const char *triangle, const blasint *size, double *matrix, const blasint *stride,
            double *eigenvalues, double *workspace, const blasint *workspace_size, blasint *info, size_t, size_t);

static void call_sgemm(Matrix c, Matrix a, bool transpose_a, Matrix b, bool transpose_b, float beta)
{
    blas_buffer_reserve();
    cblas_sgemm(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans, transpose_b ? CblasTrans : CblasNoTrans,
                (blasint)c.row_count, (blasint)c.column_count, (blasint)(transpose_a ? a.row_count : a.column_count), 1,
                a.data, (blasint)a.stride, b.data, (blasint)b.stride, beta, c.data, (blasint)c.stride);
}

void matrix_multiply(Matrix c, Matrix a, Matrix b, float beta)
{
    call_sgemm(c, a, false, b, false, beta);
}

void matrix_multiply_transposed_a(Matrix c, Matrix a, Matrix b, float beta)
{
    call_sgemm(c, a, true, b, false, beta);
}

void matrix_multiply_transposed_b(Matrix c, Matrix a, Matrix b, float beta)
{
    call_sgemm(c, a, false, b, true, beta);
}

/* Sets `mean` and returns the scatter matrix (x.column_count, x.column_count), of which only the lower triangle is
   set. */
static double *compute_scatter_matrix(Matrix x, float *mean)
{
    constexpr size_t TILE_ROW_COUNT = 256;
    size_t dim = x.column_count, tile_size = TILE_ROW_COUNT * dim, scatter_size = dim * dim;
    g_autofree double *sums = g_new0(double, dim), *tile = g_new(double, tile_size);
    for (size_t i = 0; i < x.row_count; i++)
        for (size_t j = 0; j < dim; j++)
            sums[j] += matrix_get_row(x, i)[j];
    for (size_t j = 0; j < dim; j++)
        mean[j] = (float)(sums[j] / (double)x.row_count);
    double *scatter = g_new0(double, scatter_size);
    for (size_t first_row = 0; first_row < x.row_count; first_row += TILE_ROW_COUNT) {
        size_t row_count = MIN(TILE_ROW_COUNT, x.row_count - first_row);
        for (size_t i = 0; i < row_count; i++)
            for (size_t j = 0; j < dim; j++)
                tile[i * dim + j] = (double)matrix_get_row(x, first_row + i)[j] - mean[j];
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (blasint)dim, (blasint)row_count, 1, tile, (blasint)dim, 1,
                    scatter, (blasint)dim);
    }
    return scatter;
}

bool matrix_compute_principal_axes(Matrix x, float *mean, Matrix axes)
{
    blas_buffer_reserve();
    size_t dim = x.column_count;
    blasint size = (blasint)dim, workspace_size = 66 * size, info = 0;
    g_autofree double *eigenvectors = compute_scatter_matrix(x, mean); /* dsyev overwrites its input */
    g_autofree double *eigenvalues = g_new(double, dim), *workspace = g_new(double, workspace_size);
    dsyev_("V", "U", &size, eigenvectors, &size, eigenvalues, workspace, &workspace_size, &info, 1, 1);
    for (size_t k = 0; k < axes.row_count; k++) {
        const double *axis = eigenvectors + (dim - 1 - k) * dim; /* LAPACK sorts by ascending eigenvalue */
        double sign = copysign(1, axis[cblas_idamax(size, axis, 1)]);
        for (size_t j = 0; j < dim; j++)
            matrix_get_row(axes, k)[j] = (float)(sign * axis[j]);
    }
    return info == 0;
}

void blas_use_single_thread()
{
    openblas_set_num_threads(1);
}

const char *blas_get_version()
{
    return openblas_get_config();
}

const char *blas_get_kernel_name()
{
    return openblas_get_corename();
}

const char *blas_find_faster_kernel()
{
    static const char *const PRE_AVX2_KERNELS[] = {"Katmai",    "Prescott",   "Core2",     "Penryn",  "Dunnington",
                                                   "Nehalem",   "Atom",       "Barcelona", "Opteron", "Sandybridge",
                                                   "Bulldozer", "Piledriver", "Unknown",   nullptr};
    static const char *const AVX2_KERNELS[] = {"Haswell", "Zen", nullptr};
    if (!strstr(openblas_get_config(), "DYNAMIC_ARCH"))
        return nullptr;
    InstructionSet widest = cpu_detect_instruction_set();
    bool is_pre_avx2 = g_strv_contains(PRE_AVX2_KERNELS, blas_get_kernel_name());
    if (widest == INSTRUCTION_SET_AVX512 && (is_pre_avx2 || g_strv_contains(AVX2_KERNELS, blas_get_kernel_name())))
        return "SkylakeX";
    return widest == INSTRUCTION_SET_AVX2 && is_pre_avx2 ? "Haswell" : nullptr;
}

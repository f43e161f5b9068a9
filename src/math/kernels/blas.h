/* Matrix products and principal component analysis through OpenBLAS, on one thread. */
#pragma once

#include "math/kernels/matrix.h"

/* c = beta c + a b, where `beta` is 0 or 1. */
void matrix_multiply(Matrix c, Matrix a, Matrix b, float beta);
/* c = beta c + transpose(a) b */
void matrix_multiply_transposed_a(Matrix c, Matrix a, Matrix b, float beta);
/* c = beta c + a transpose(b) */
void matrix_multiply_transposed_b(Matrix c, Matrix a, Matrix b, float beta);

/* Sets `mean` (x.column_count) to the mean row of `x`, and the rows of `axes` (any number, x.column_count) to its
   principal axes in order of decreasing variance, each signed so that its largest element is positive. Returns false
   if LAPACK does not converge. */
[[nodiscard]] bool matrix_compute_principal_axes(Matrix x, float *mean, Matrix axes);

/* Restricts OpenBLAS to the calling thread. */
void blas_use_single_thread();

/* Returns OpenBLAS's version and build options, as a static string. */
const char *blas_get_version();

/* Returns the name of the kernel that OpenBLAS selected, as a static string. */
const char *blas_get_kernel_name();

/* Returns the value of OPENBLAS_CORETYPE that is faster on this CPU than the selected kernel, as a static string, or
   nullptr if there is none. */
const char *blas_find_faster_kernel();

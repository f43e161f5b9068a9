/* Multiple-comparison corrections. Each adjusts `p_values` in place; a NaN is unchanged and is not counted as a member
   of the family. */
#pragma once

#include <stddef.h>

/* Holm's step-down procedure, which controls the family-wise error rate. */
void correction_apply_holm(double *p_values, size_t p_value_count);

/* The Benjamini-Hochberg procedure, which controls the false discovery rate. */
void correction_apply_benjamini_hochberg(double *p_values, size_t p_value_count);

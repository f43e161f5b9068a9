#include "math/stats/correction.h"

#include <glib.h>
#include <math.h>

static int compare_by_p_value(const void *a, const void *b)
{
    double x = **(double *const *)a, y = **(double *const *)b;
    return (x > y) - (x < y);
}

/* Returns pointers to the elements of `p_values` that are not NaN, in ascending order of value. */
static GPtrArray *sort_defined_p_values(double *p_values, size_t p_value_count)
{
    GPtrArray *sorted = g_ptr_array_new();
    for (size_t i = 0; i < p_value_count; i++)
        if (!isnan(p_values[i]))
            g_ptr_array_add(sorted, p_values + i);
    g_ptr_array_sort(sorted, compare_by_p_value);
    return sorted;
}

void correction_apply_holm(double *p_values, size_t p_value_count)
{
    g_autoptr(GPtrArray) sorted = sort_defined_p_values(p_values, p_value_count);
    double running_max = 0;
    for (size_t i = 0; i < sorted->len; i++) {
        double *p_value = sorted->pdata[i];
        *p_value = running_max = fmin(1, fmax(running_max, (double)(sorted->len - i) * *p_value));
    }
}

void correction_apply_benjamini_hochberg(double *p_values, size_t p_value_count)
{
    g_autoptr(GPtrArray) sorted = sort_defined_p_values(p_values, p_value_count);
    double running_min = 1;
    for (size_t rank = sorted->len; rank > 0; rank--) {
        double *p_value = sorted->pdata[rank - 1];
        *p_value = running_min = fmin(running_min, sorted->len * *p_value / (double)rank);
    }
}

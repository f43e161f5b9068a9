#include "results/store/plan_filter.h"

#include <string.h>

#include "core/schema/hdf5_paths.h"

/* Replaces the vector `column` of `tables` by its rows at `row_indices` (size_t). */
static void select_rows(ArrayMap *tables, Array column, const GArray *row_indices)
{
    if (column.type == ARRAY_STRING) {
        g_autofree const char **strings = g_new(const char *, row_indices->len);
        for (size_t i = 0; i < row_indices->len; i++)
            strings[i] = array_get_string(&column, g_array_index(row_indices, size_t, i));
        array_map_put_strings(tables, column.name, strings, row_indices->len);
        return;
    }
    size_t element_size = column.byte_count / column.row_count;
    char *elements = array_map_allocate_array(tables, column.name, column.type, row_indices->len, 0);
    for (size_t i = 0; i < row_indices->len; i++)
        memcpy(elements + i * element_size,
               (const char *)column.data + g_array_index(row_indices, size_t, i) * element_size, element_size);
}

void plan_filter_reduce_if_repeated(ArrayMap *tables, uint64_t *plan_hash)
{
    uint64_t previous_hash = *plan_hash;
    *plan_hash = array_map_hash_prefix(0, tables, PATH_PLAN "/");
    const Array *plan_ids = array_map_find_array(tables, PATH_PLAN "/id");
    const Array *job_ids = array_map_find_array(tables, PATH_JOBS "/id");
    if (*plan_hash != previous_hash || !plan_ids || plan_ids->type != ARRAY_STRING || !job_ids ||
        job_ids->type != ARRAY_STRING)
        return;
    g_autoptr(GHashTable) finished_ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < job_ids->row_count; i++)
        g_hash_table_add(finished_ids, (void *)array_get_string(job_ids, i));
    g_autoptr(GArray) row_indices = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < plan_ids->row_count; i++)
        if (i == 0 || g_hash_table_contains(finished_ids, array_get_string(plan_ids, i)))
            g_array_append_val(row_indices, i);
    for (size_t i = 0; i < array_map_get_count(tables); i++) {
        const Array *column = array_map_get_array(tables, i);
        if (g_str_has_prefix(column->name, PATH_PLAN "/"))
            select_rows(tables, *column, row_indices);
    }
}

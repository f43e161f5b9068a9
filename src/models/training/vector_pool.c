#include "models/training/vector_pool.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/schema/hdf5_paths.h"
#include "math/kernels/matrix.h"

/* A pooled table is the array PREFIX/row_offsets, the offset of each row in POOL_VALUES, and PREFIX/column_count. */
#define POOL_VALUES "vector_pool/values"
#define STORED_TABLE_PREFIX "vector_pool/stored/%s"
#define JOB_TABLE_PREFIX "words/%s"

struct VectorPool {
    GArray *values;              /* float: the distinct rows, concatenated */
    GHashTable *offsets_by_hash; /* of each row, plus 1 */
    ArrayMap *stored_tables;     /* under STORED_TABLE_PREFIX */
};

VectorPool *vector_pool_new()
{
    VectorPool *pool = g_new(VectorPool, 1);
    *pool = (VectorPool){g_array_new(false, false, sizeof(float)), g_hash_table_new(nullptr, nullptr), array_map_new()};
    return pool;
}

void vector_pool_free(VectorPool *pool)
{
    if (!pool)
        return;
    g_array_unref(pool->values);
    g_hash_table_unref(pool->offsets_by_hash);
    array_map_free(pool->stored_tables);
    g_free(pool);
}

/* Returns the offset of `row`, which has `length` elements, after adding it unless the pool has it. */
static uint64_t add_row(VectorPool *pool, const float *row, size_t length)
{
    void *key = (void *)hash_add_bytes(length, row, length * sizeof *row);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(pool->offsets_by_hash, key));
    if (number)
        return number - 1;
    size_t offset = pool->values->len;
    g_array_append_vals(pool->values, row, (guint)length);
    g_hash_table_insert(pool->offsets_by_hash, key, GSIZE_TO_POINTER(offset + 1));
    return offset;
}

static void put_pooled_table(ArrayMap *map, const char *prefix, const uint64_t *row_offsets, const Array *table)
{
    array_map_put_array(map, string_intern_printf("%s/row_offsets", prefix), ARRAY_U64, table->row_count, 0,
                        row_offsets);
    array_map_put_array(map, string_intern_printf("%s/column_count", prefix), ARRAY_U64, 1, 0,
                        &(uint64_t){table->column_count});
}

/* The stored copy of a table has the same rows without their padding, and without those that a target has added. */
static void take_table(VectorPool *pool, ArrayMap *scope_data, const char *id)
{
    const Array *table = array_map_find_array(scope_data, JOB_TABLE_PREFIX "/vectors", id);
    g_autofree uint64_t *row_offsets = g_new(uint64_t, table->row_count);
    for (size_t i = 0; i < table->row_count; i++)
        row_offsets[i] = add_row(pool, (const float *)table->data + i * table->column_count, table->column_count);
    put_pooled_table(scope_data, string_intern_printf(JOB_TABLE_PREFIX, id), row_offsets, table);
    array_map_remove_prefix(scope_data, string_intern(table->name));
    const Array *stored_table = array_map_find_array(scope_data, PATH_SHARED "/%s/vectors", id);
    if (stored_table)
        put_pooled_table(pool->stored_tables, string_intern_printf(STORED_TABLE_PREFIX, id), row_offsets, stored_table);
    array_map_remove_prefix(scope_data, string_intern_printf(PATH_SHARED "/%s/vectors", id));
}

void vector_pool_take_tables(VectorPool *pool, ArrayMap *scope_data)
{
    StringList ids = string_list_intern(nullptr);
    for (size_t i = 0; i < array_map_get_count(scope_data); i++) {
        g_auto(GStrv) path = g_strsplit(array_map_get_array(scope_data, i)->name, "/", 3);
        if (g_strv_length(path) == 3 && g_str_equal(path[0], "words") && g_str_equal(path[2], "vectors"))
            ids = string_list_append(ids, path[1]);
    }
    for (; *ids; ids++)
        take_table(pool, scope_data, *ids);
}

void vector_pool_export_rows(VectorPool *pool, ArrayMap *shared_data)
{
    array_map_take_ownership(shared_data, pool, (GDestroyNotify)vector_pool_free);
    g_hash_table_remove_all(pool->offsets_by_hash);
    array_map_link_prefix(shared_data, "", pool->stored_tables, "");
    if (pool->values->len)
        array_map_link_array(shared_data, POOL_VALUES,
                             &(Array){.type = ARRAY_F32,
                                      .row_count = pool->values->len,
                                      .byte_count = pool->values->len * sizeof(float),
                                      .data = pool->values->data});
}

/* Adds the table `prefix` of `source` to `map` as the array `name`. */
static void restore_table(const ArrayMap *source, const char *prefix, ArrayMap *map, const char *name)
{
    const Array *row_offsets = array_map_find_array(source, "%s/row_offsets", prefix);
    if (!row_offsets)
        return;
    size_t column_count = *(const uint64_t *)array_map_get_data(source, "%s/column_count", prefix);
    size_t row_count = row_offsets->row_count;
    const float *values = array_map_get_data(source, POOL_VALUES);
    float *table = floats_new_uninitialised(row_count * column_count);
    for (size_t i = 0; i < row_count; i++)
        memcpy(table + i * column_count, values + ((const uint64_t *)row_offsets->data)[i],
               column_count * sizeof(float));
    array_map_take_ownership(map, table, g_free);
    array_map_link_array(map, name,
                         &(Array){.type = ARRAY_F32,
                                  .row_count = row_count,
                                  .column_count = column_count,
                                  .byte_count = row_count * column_count * sizeof(float),
                                  .data = table});
}

void vector_pool_restore_job_table(const JobSpec *spec, ArrayMap *scope_data)
{
    const char *prefix = string_intern_printf(JOB_TABLE_PREFIX, job_spec_get_input_id(spec, "words").text);
    restore_table(scope_data, prefix, scope_data, string_intern_printf("%s/vectors", prefix));
}

void vector_pool_restore_stored_table(const ArrayMap *shared_data, ContentId id, ArrayMap *arrays)
{
    restore_table(shared_data, string_intern_printf(STORED_TABLE_PREFIX, id.text), arrays, "vectors");
}

#include "core/base/array_map.h"

#include <assert.h>
#include <string.h>

#include "core/base/hash.h"

struct ArrayMap {
    GPtrArray *arrays;
    GHashTable *arrays_by_name;
    GStringChunk *names;
    GArray *resources;
};

typedef struct OwnedResource {
    void *resource;
    GDestroyNotify release;
} OwnedResource;

const char *array_get_string(const Array *array, size_t row_index)
{
    return (const char *)array->data + ((const uint64_t *)array->data)[row_index];
}

double array_get_number(const Array *array, size_t index)
{
    switch (array->type) {
    case ARRAY_U8:
        return ((const uint8_t *)array->data)[index];
    case ARRAY_U32:
        return ((const uint32_t *)array->data)[index];
    case ARRAY_U64:
        return (double)((const uint64_t *)array->data)[index];
    case ARRAY_I64:
        return (double)((const int64_t *)array->data)[index];
    case ARRAY_F32:
        return ((const float *)array->data)[index];
    case ARRAY_F64:
        return ((const double *)array->data)[index];
    case ARRAY_STRING:
        break;
    }
    g_error("array \"%s\" is not numeric", array->name);
}

ArrayMap *array_map_new()
{
    ArrayMap *map = g_new(ArrayMap, 1);
    *map = (ArrayMap){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal),
                      g_string_chunk_new(1024), g_array_new(false, false, sizeof(OwnedResource))};
    return map;
}

void array_map_free(ArrayMap *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->resources->len; i++) {
        OwnedResource owned = g_array_index(map->resources, OwnedResource, i);
        owned.release(owned.resource);
    }
    g_array_unref(map->resources);
    g_ptr_array_unref(map->arrays);
    g_hash_table_unref(map->arrays_by_name);
    g_string_chunk_free(map->names);
    g_free(map);
}

void array_map_take_ownership(ArrayMap *map, void *resource, GDestroyNotify release)
{
    OwnedResource owned = {resource, release};
    g_array_append_val(map->resources, owned);
}

void array_map_link_array(ArrayMap *map, const char *name, const Array *array)
{
    Array *entry = g_hash_table_lookup(map->arrays_by_name, name);
    const char *stored_name = entry ? entry->name : g_string_chunk_insert(map->names, name);
    if (!entry) {
        entry = g_new(Array, 1);
        g_ptr_array_add(map->arrays, entry);
        g_hash_table_insert(map->arrays_by_name, (void *)stored_name, entry);
    }
    *entry = *array;
    entry->name = stored_name;
}

void array_map_link_prefix(ArrayMap *map, const char *prefix, const ArrayMap *source, const char *source_prefix)
{
    for (size_t i = 0, count = array_map_get_count(source); i < count; i++) {
        const Array *array = array_map_get_array(source, i);
        if (g_str_has_prefix(array->name, source_prefix)) {
            g_autofree char *name = g_strconcat(prefix, array->name + strlen(source_prefix), nullptr);
            array_map_link_array(map, name, array);
        }
    }
}

void array_map_remove_prefix(ArrayMap *map, const char *prefix)
{
    for (guint i = map->arrays->len; i--;) {
        const Array *array = array_map_get_array(map, i);
        if (!g_str_has_prefix(array->name, prefix))
            continue;
        for (guint k = map->resources->len; k--;) {
            OwnedResource owned = g_array_index(map->resources, OwnedResource, k);
            if (owned.resource == array->data) {
                owned.release(owned.resource);
                g_array_remove_index(map->resources, k);
            }
        }
        g_hash_table_remove(map->arrays_by_name, array->name);
        g_ptr_array_remove_index(map->arrays, i);
    }
}

static void *add_array(ArrayMap *map, const char *name, Array array)
{
    void *data = g_malloc(array.byte_count + 1);
    array.data = data;
    array_map_take_ownership(map, data, g_free);
    array_map_link_array(map, name, &array);
    return data;
}

static size_t get_numeric_byte_count(ArrayType type, size_t row_count, size_t column_count)
{
    assert(type != ARRAY_STRING);
    return row_count * MAX(column_count, 1) * (type == ARRAY_U8 ? 1 : type == ARRAY_U32 || type == ARRAY_F32 ? 4 : 8);
}

void *array_map_allocate_array(ArrayMap *map, const char *name, ArrayType type, size_t row_count, size_t column_count)
{
    size_t byte_count = get_numeric_byte_count(type, row_count, column_count);
    return add_array(
        map, name,
        (Array){.type = type, .row_count = row_count, .column_count = column_count, .byte_count = byte_count});
}

void array_map_put_array(ArrayMap *map, const char *name, ArrayType type, size_t row_count, size_t column_count,
                         const void *data)
{
    void *copy = array_map_allocate_array(map, name, type, row_count, column_count);
    if (row_count)
        memcpy(copy, data, get_numeric_byte_count(type, row_count, column_count));
}

void array_map_put_strings(ArrayMap *map, const char *name, const char *const *strings, size_t string_count)
{
    size_t byte_count = string_count * sizeof(uint64_t);
    for (size_t i = 0; i < string_count; i++)
        byte_count += strlen(strings[i]) + 1;
    uint64_t *offsets =
        add_array(map, name, (Array){.type = ARRAY_STRING, .row_count = string_count, .byte_count = byte_count});
    char *end = (char *)(offsets + string_count);
    for (size_t i = 0; i < string_count; i++) {
        offsets[i] = (uint64_t)(end - (char *)offsets);
        end = stpcpy(end, strings[i]) + 1;
    }
}

size_t array_map_get_count(const ArrayMap *map)
{
    return map->arrays->len;
}

const Array *array_map_get_array(const ArrayMap *map, size_t index)
{
    return map->arrays->pdata[index];
}

[[gnu::format(printf, 2, 0)]] static const Array *find_array_va(const ArrayMap *map, const char *format,
                                                                va_list arguments)
{
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    return g_hash_table_lookup(map->arrays_by_name, name);
}

const Array *array_map_find_array(const ArrayMap *map, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const Array *array = find_array_va(map, format, arguments);
    va_end(arguments);
    return array;
}

const void *array_map_get_data(const ArrayMap *map, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const Array *array = find_array_va(map, format, arguments);
    va_end(arguments);
    if (!array)
        g_error("required array \"%s\" is absent", format);
    return array->data;
}

uint64_t array_map_hash_prefix(uint64_t hash, const ArrayMap *map, const char *prefix)
{
    for (size_t i = 0; i < array_map_get_count(map); i++) {
        const Array *array = array_map_get_array(map, i);
        if (g_str_has_prefix(array->name, prefix)) {
            uint64_t shape[] = {array->row_count, array->column_count};
            hash = hash_add_bytes(hash_add_bytes(hash, shape, sizeof shape), array->data, array->byte_count);
        }
    }
    return hash;
}

bool array_map_has_prefix(const ArrayMap *map, const char *prefix)
{
    for (size_t i = 0; i < array_map_get_count(map); i++)
        if (g_str_has_prefix(array_map_get_array(map, i)->name, prefix))
            return true;
    return false;
}

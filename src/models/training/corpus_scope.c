#include "models/training/corpus_scope.h"

#include "core/schema/hdf5_paths.h"

#define SCOPES_PREFIX "scopes/"

const char *corpus_scope_get_prefix(const char *corpus)
{
    return *corpus ? string_intern_printf(SCOPES_PREFIX "%s/", corpus) : "";
}

const char *corpus_scope_get_transfer_prefix(const char *corpus, const char *target)
{
    return string_intern_printf(SCOPES_PREFIX "%s:%s/", corpus, target);
}

static bool is_common_to_all_scopes(const char *name)
{
    return g_str_has_prefix(name, PATH_SHARED "/") || g_str_has_prefix(name, "snapshot/");
}

void corpus_scope_add_arrays(ArrayMap *shared_data, const char *prefix, const ArrayMap *scope_data)
{
    for (size_t i = 0; i < array_map_get_count(scope_data); i++) {
        const Array *array = array_map_get_array(scope_data, i);
        g_autofree char *name = g_strconcat(is_common_to_all_scopes(array->name) ? "" : prefix, array->name, nullptr);
        array_map_link_array(shared_data, name, array);
    }
}

ArrayMap *corpus_scope_open(const ArrayMap *shared_data, const char *prefix)
{
    ArrayMap *scope_data = array_map_new();
    for (size_t i = 0; i < array_map_get_count(shared_data); i++) {
        const Array *array = array_map_get_array(shared_data, i);
        if (!g_str_has_prefix(array->name, SCOPES_PREFIX))
            array_map_link_array(scope_data, array->name, array);
    }
    if (*prefix)
        array_map_link_prefix(scope_data, "", shared_data, prefix);
    return scope_data;
}

#include "models/english/model/argument_lists.h"

void argument_lists_store_arrays(ArrayMap *arrays, const char *prefix, const Corpus *corpus,
                                 AppendArgumentItems *append_items, void *user_data)
{
    g_autofree char *items_name = g_strconcat(prefix, "/items", nullptr);
    g_autofree char *starts_name = g_strconcat(prefix, "/starts", nullptr);
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(uint32_t));
    size_t argument_count = 2 * corpus->pair_count;
    uint32_t *starts = array_map_allocate_array(arrays, starts_name, ARRAY_U32, argument_count + 1, 0);
    starts[0] = 0;
    for (size_t i = 0; i < argument_count; i++) {
        append_items(user_data, &corpus->pairs[i / 2], i % 2, items);
        starts[i + 1] = items->len;
    }
    array_map_put_array(arrays, items_name, ARRAY_U32, items->len, 0, items->data);
}

bool argument_lists_are_stored(const ArrayMap *arrays, const char *prefix)
{
    return array_map_find_array(arrays, "%s/items", prefix) != nullptr;
}

ArgumentLists argument_lists_wrap_arrays(const ArrayMap *arrays, const char *prefix)
{
    return (ArgumentLists){array_map_get_data(arrays, "%s/items", prefix),
                           array_map_get_data(arrays, "%s/starts", prefix)};
}

/* Case-insensitive lookup in a list of names. */
#pragma once

#include "core/base/string_util.h"

/* Returns the index of `name` in `names`, ignoring case. If it is absent, returns the index of the terminating nullptr.
 */
static inline size_t name_list_find_index(StringList names, const char *name)
{
    size_t index = 0;
    while (names[index] && g_ascii_strcasecmp(name, names[index]) != 0)
        index++;
    return index;
}

/* Returns the element of `names` that equals `name`, ignoring case, or nullptr. */
static inline const char *name_list_find_name(StringList names, const char *name)
{
    return names[name_list_find_index(names, name)];
}

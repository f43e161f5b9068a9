#include "core/base/suggestion.h"

#include <string.h>

#include "core/base/edit_distance.h"

constexpr size_t BYTES_PER_EDIT = 3;

const char *suggestion_find_name(const char *input, StringList candidates)
{
    const char *nearest = string_find_nearest(input, candidates);
    size_t max_distance = MAX(strlen(input) / BYTES_PER_EDIT, strlen(input) > 1);
    return edit_distance_compute(input, nearest) <= max_distance ? nearest : nullptr;
}

const char *suggestion_format_hint(const char *input, StringList candidates)
{
    const char *name = suggestion_find_name(input, candidates);
    return name ? string_intern_printf("did you mean \"%s\"?", name)
                : string_intern_printf("use one of %s", string_list_join(candidates, ", "));
}

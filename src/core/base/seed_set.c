#include "core/base/seed_set.h"

#include <inttypes.h>

#include "core/base/string_util.h"

/* Returns the index of the first member that is not less than `seed`. */
static size_t find_lower_bound(const SeedSet *seeds, int64_t seed)
{
    size_t low = 0, high = seeds->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (seed_set_get_seed(seeds, middle) < seed)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SeedSet *seed_set_new()
{
    return g_array_new(false, false, sizeof(int64_t));
}

void seed_set_add_seed(SeedSet *seeds, int64_t seed)
{
    size_t index = find_lower_bound(seeds, seed);
    if (index == seeds->len || seed_set_get_seed(seeds, index) != seed)
        g_array_insert_val(seeds, index, seed);
}

void seed_set_add_all(SeedSet *seeds, const SeedSet *other)
{
    for (size_t i = 0; i < other->len; i++)
        seed_set_add_seed(seeds, seed_set_get_seed(other, i));
}

ptrdiff_t seed_set_find_index(const SeedSet *seeds, int64_t seed)
{
    size_t index = find_lower_bound(seeds, seed);
    return index < seeds->len && seed_set_get_seed(seeds, index) == seed ? (ptrdiff_t)index : -1;
}

static SeedSet *filter_by_membership(const SeedSet *seeds, const SeedSet *other, bool is_member)
{
    SeedSet *result = seed_set_new();
    for (size_t i = 0; i < seeds->len; i++) {
        int64_t seed = seed_set_get_seed(seeds, i);
        if ((seed_set_find_index(other, seed) >= 0) == is_member)
            g_array_append_val(result, seed);
    }
    return result;
}

SeedSet *seed_set_compute_intersection(const SeedSet *seeds, const SeedSet *other)
{
    return filter_by_membership(seeds, other, true);
}

SeedSet *seed_set_compute_difference(const SeedSet *seeds, const SeedSet *other)
{
    return filter_by_membership(seeds, other, false);
}

const char *seed_set_format_text(const SeedSet *seeds)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t first = 0, last = 0; first < seeds->len; first = ++last) {
        while (last + 1 < seeds->len && seed_set_get_seed(seeds, last + 1) == seed_set_get_seed(seeds, last) + 1)
            last++;
        g_string_append_printf(text, "%s%" PRId64, first ? ", " : "", seed_set_get_seed(seeds, first));
        if (last > first)
            g_string_append_printf(text, "%s%" PRId64, last > first + 1 ? ".." : ", ", seed_set_get_seed(seeds, last));
    }
    return string_intern(text->str);
}

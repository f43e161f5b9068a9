/* Sets of seeds. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

/* An array of distinct int64_t in ascending order. Declare a variable with g_autoptr(GArray). */
typedef GArray SeedSet;

/* Returns an empty set. The caller frees it with g_array_unref, like every set returned below. */
SeedSet *seed_set_new();
/* Adds `seed` to `seeds` unless it is a member. */
void seed_set_add_seed(SeedSet *seeds, int64_t seed);
/* Adds every member of `other` to `seeds`. */
void seed_set_add_all(SeedSet *seeds, const SeedSet *other);
/* Returns the index of `seed` in `seeds`, or -1. */
ptrdiff_t seed_set_find_index(const SeedSet *seeds, int64_t seed);
/* Returns the members of `seeds` that are in `other`. */
SeedSet *seed_set_compute_intersection(const SeedSet *seeds, const SeedSet *other);
/* Returns the members of `seeds` that are not in `other`. */
SeedSet *seed_set_compute_difference(const SeedSet *seeds, const SeedSet *other);
/* Returns `seeds` with ranges abbreviated, as in "1..3, 7". Interned. */
const char *seed_set_format_text(const SeedSet *seeds);

/* Returns the member of `seeds` at `index`. */
static inline int64_t seed_set_get_seed(const SeedSet *seeds, size_t index)
{
    return g_array_index(seeds, int64_t, index);
}

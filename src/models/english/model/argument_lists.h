/* A list of indices (of words, or of frames) for each argument of each pair. */
#pragma once

#include "core/base/array_map.h"
#include "data/corpus/corpus.h"

/* A view. The list of argument a (0 or 1) of pair p is items[starts[2p + a] .. starts[2p + a + 1]]. No list is empty.
 */
typedef struct ArgumentLists {
    const uint32_t *items, *starts;
} ArgumentLists;

/* Returns the list of argument `argument_index` (0 or 1) of pair `pair_index`, and sets *item_count to its length. */
static inline const uint32_t *argument_lists_get_items(ArgumentLists lists, size_t pair_index, size_t argument_index,
                                                       size_t *item_count)
{
    const uint32_t *start = lists.starts + 2 * pair_index + argument_index;
    *item_count = start[1] - start[0];
    return lists.items + start[0];
}

/* Returns the total length of the lists of the first `pair_count` pairs. */
static inline size_t argument_lists_count_items(ArgumentLists lists, size_t pair_count)
{
    return lists.starts[2 * pair_count];
}

/* Appends the list of argument `argument_index` of `pair`, at least one uint32_t, to `items`. */
typedef void AppendArgumentItems(void *user_data, const Pair *pair, size_t argument_index, GArray *items);

/* Builds the lists of `corpus` with `append_items` and adds them to `arrays` as PREFIX/starts and PREFIX/items. */
void argument_lists_store_arrays(ArrayMap *arrays, const char *prefix, const Corpus *corpus,
                                 AppendArgumentItems *append_items, void *user_data);

/* Returns whether `arrays` contains lists under `prefix`. */
bool argument_lists_are_stored(const ArrayMap *arrays, const char *prefix);

/* Returns a view of the lists that were stored in `arrays` under `prefix`. */
ArgumentLists argument_lists_wrap_arrays(const ArrayMap *arrays, const char *prefix);

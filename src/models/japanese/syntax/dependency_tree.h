/* One sentence as words, grouped into bunsetsu (phrases), each of which depends on a later one. */
#pragma once

#include <glib.h>

#include "models/japanese/syntax/tagged_word.h"

/* The head index of the root bunsetsu. */
constexpr int32_t HEAD_ROOT = -1;

typedef struct Bunsetsu {
    uint32_t first_word_index;
    int32_t head_index; /* of the bunsetsu that it depends on, or HEAD_ROOT */
} Bunsetsu;

/* A tree is well-formed if its last bunsetsu is the only root, every other head is to the right, and no arcs cross. */
typedef struct DependencyTree {
    GArray *words;    /* TaggedWord */
    GArray *bunsetsu; /* Bunsetsu, each with at least one word */
} DependencyTree;

/* Returns an empty tree, which the caller frees. */
DependencyTree *dependency_tree_new();
void dependency_tree_free(DependencyTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DependencyTree, dependency_tree_free)
/* Removes all words and bunsetsu from `tree`, and keeps its buffers. */
void dependency_tree_clear(DependencyTree *tree);

/* Appends `word`. The tree borrows its strings. */
void dependency_tree_add_word(DependencyTree *tree, TaggedWord word);
/* Appends a bunsetsu that starts at `first_word_index` and depends on `head_index`. */
void dependency_tree_add_bunsetsu(DependencyTree *tree, size_t first_word_index, int32_t head_index);

/* The pointer is valid until a word is added. */
static inline TaggedWord *dependency_tree_get_word(const DependencyTree *tree, size_t word_index)
{
    return &g_array_index(tree->words, TaggedWord, word_index);
}

/* The pointer is valid until a bunsetsu is added. */
static inline Bunsetsu *dependency_tree_get_bunsetsu(const DependencyTree *tree, size_t bunsetsu_index)
{
    return &g_array_index(tree->bunsetsu, Bunsetsu, bunsetsu_index);
}

/* Returns one past the index of the last word of bunsetsu `bunsetsu_index`. */
static inline size_t dependency_tree_get_bunsetsu_end(const DependencyTree *tree, size_t bunsetsu_index)
{
    return bunsetsu_index + 1 < tree->bunsetsu->len
               ? dependency_tree_get_bunsetsu(tree, bunsetsu_index + 1)->first_word_index
               : tree->words->len;
}

/* Appends the words [start_index, end_index) of `tree` to `text`, without separators. */
void dependency_tree_append_text(const DependencyTree *tree, size_t start_index, size_t end_index, GString *text);

/* Makes `tree` well-formed, and returns whether any head changed. The last bunsetsu becomes the only root, and other
   roots depend on it. A head that is not a later bunsetsu is replaced by the next bunsetsu. Then, from right to left,
   an arc that crosses another is extended to the nearest head that it can reach without crossing. */
bool dependency_tree_repair(DependencyTree *tree);

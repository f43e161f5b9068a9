/* The output of an external parser, indexed by sentence text. Lookups ignore spaces and character width. */
#pragma once

#include "models/japanese/syntax/packed_trees.h"
#include "models/japanese/syntax/tree_file.h"

typedef struct TreeLookup TreeLookup;

/* Reads the file or directory `path`, and increments `counts`. Of several trees with the same text, the first is kept.
   The caller frees `*lookup`. */
[[nodiscard]] Status tree_lookup_read(const char *path, TreeLookup **lookup, TreeCounts *counts, Error *err);
void tree_lookup_free(TreeLookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TreeLookup, tree_lookup_free)

/* Appends the trees of `sentence` to the current span of `builder`. There are several if the external parser split the
   sentence. Returns false, with `builder` unchanged, if the trees do not cover it. Overwrites `scratch_tree`. */
bool tree_lookup_copy_trees(const TreeLookup *lookup, const char *sentence, DependencyTree *scratch_tree,
                            PackedTreesBuilder *builder);

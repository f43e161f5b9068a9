/* Files of dependency trees: KNP's format, CaboCha's lattice format, and CoNLL-U with GiNZA's bunsetsu labels. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"
#include "models/japanese/syntax/dependency_tree.h"

/* `tree` is well-formed, and is valid until the visitor returns. */
typedef Status TreeVisitor(void *context, const DependencyTree *tree, Error *err);

typedef struct TreeCounts {
    size_t tree_count;
    size_t repaired_count; /* trees that were not well-formed in the file */
} TreeCounts;

/* Returns the tree files (.knp, .cabocha, .conllu) at any depth under the directory `path`, in byte order, or `path`
   itself if it is not a directory. The caller frees the result with g_strfreev. */
char **tree_file_list_paths(const char *path);

/* Calls `visit(context, tree)` for each tree in the file or directory `path`, and increments `counts`. It is an input
   error if counts->tree_count is still 0 afterwards. */
[[nodiscard]] Status tree_file_read(const char *path, TreeVisitor *visit, void *context, TreeCounts *counts,
                                    Error *err);
/* Writes `tree` to `output` as a CaboCha lattice. */
void tree_file_write(const DependencyTree *tree, FILE *output);

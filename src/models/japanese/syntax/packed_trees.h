/* The dependency trees of many texts in three flat arrays. A span is the trees of one text: an argument, for example,
   which has one or more sentences. */
#pragma once

#include "core/base/array_map.h"
#include "core/base/vocabulary.h"
#include "models/japanese/syntax/dependency_tree.h"

/* Each word has a link. The last word of a bunsetsu has the distance to the head, in bunsetsu, or LINK_ROOT, which also
   ends the sentence. Every other word has LINK_INSIDE. */
constexpr uint32_t LINK_INSIDE = 0;
constexpr uint32_t LINK_ROOT = UINT32_MAX;

/* Borrows its arrays. */
typedef struct TreeSpan {
    const uint32_t *word_ids, *links; /* (word_count) */
    size_t word_count;
} TreeSpan;

/* Removes the first sentence from `span`, which must not be empty, and returns it. */
TreeSpan tree_span_pop_sentence(TreeSpan *span);
/* Replaces the contents of `tree` with the single sentence `sentence`. The tree borrows the strings of `words`, which
   is indexed by word id. */
void tree_span_unpack_sentence(TreeSpan sentence, const char *const *words, DependencyTree *tree);

/* Borrows its arrays. */
typedef struct PackedTrees {
    const uint32_t *word_ids, *links;
    const uint32_t *span_starts; /* (span_count + 1): indices into the other two arrays */
    size_t span_count;
} PackedTrees;

static inline TreeSpan packed_trees_get_span(PackedTrees trees, size_t span_index)
{
    size_t start = trees.span_starts[span_index];
    return (TreeSpan){trees.word_ids + start, trees.links + start, trees.span_starts[span_index + 1] - start};
}

/* Returns the total over all spans. */
static inline size_t packed_trees_count_words(PackedTrees trees)
{
    return trees.span_starts[trees.span_count];
}

/* Continues `hash` over the three arrays of `trees`. */
uint64_t packed_trees_hash(uint64_t hash, PackedTrees trees);
/* Copies `trees` into `arrays` as PREFIX/words, PREFIX/links and PREFIX/starts. */
void packed_trees_store(PackedTrees trees, ArrayMap *arrays, const char *prefix);
/* Returns the trees that packed_trees_store put under `prefix`. They borrow the memory of `arrays`. */
PackedTrees packed_trees_load(const ArrayMap *arrays, const char *prefix);

typedef struct PackedTreesBuilder PackedTreesBuilder;

/* Borrows `vocabulary`, which assigns the word ids and receives the new words. The caller frees the result. */
PackedTreesBuilder *packed_trees_builder_new(Vocabulary *vocabulary);
void packed_trees_builder_free(PackedTreesBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PackedTreesBuilder, packed_trees_builder_free)

/* Appends `tree`, which must be well-formed, to the current span. */
void packed_trees_builder_add_tree(PackedTreesBuilder *builder, const DependencyTree *tree);
/* Ends the current span and starts an empty one. */
void packed_trees_builder_end_span(PackedTreesBuilder *builder);
/* Returns the spans that have been ended. They are valid until `builder` changes. */
PackedTrees packed_trees_builder_get_trees(const PackedTreesBuilder *builder);

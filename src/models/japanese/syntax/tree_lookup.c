#include "models/japanese/syntax/tree_lookup.h"

#include <string.h>

struct TreeLookup {
    Vocabulary *keys; /* the index of a key is that of its span in `trees` */
    Vocabulary *words;
    PackedTreesBuilder *trees;
};

/* Juman converts ASCII to full-width characters, and every parser removes or changes spaces, so the key ignores both.
   The caller frees the result. */
static char *create_key(const char *text)
{
    char *key = g_utf8_normalize(text, -1, G_NORMALIZE_NFKD), *end = key;
    for (const char *cursor = key; *cursor; cursor++)
        if (*cursor != ' ')
            *end++ = *cursor;
    *end = '\0';
    return key;
}

static Status add_tree(void *context, const DependencyTree *tree, Error *)
{
    TreeLookup *lookup = context;
    g_autoptr(GString) text = g_string_new("");
    dependency_tree_append_text(tree, 0, tree->words->len, text);
    g_autofree char *key = create_key(text->str);
    bool is_new = vocabulary_add_word(lookup->keys, key) == packed_trees_builder_get_trees(lookup->trees).span_count;
    if (is_new) {
        packed_trees_builder_add_tree(lookup->trees, tree);
        packed_trees_builder_end_span(lookup->trees);
    }
    return STATUS_OK;
}

Status tree_lookup_read(const char *path, TreeLookup **lookup, TreeCounts *counts, Error *err)
{
    g_autoptr(TreeLookup) result = g_new(TreeLookup, 1);
    *result = (TreeLookup){.keys = vocabulary_new(), .words = vocabulary_new()};
    result->trees = packed_trees_builder_new(result->words);
    TRY(tree_file_read(path, add_tree, result, counts, err));
    *lookup = g_steal_pointer(&result);
    return STATUS_OK;
}

void tree_lookup_free(TreeLookup *lookup)
{
    if (!lookup)
        return;
    packed_trees_builder_free(lookup->trees);
    vocabulary_free(lookup->words);
    vocabulary_free(lookup->keys);
    g_free(lookup);
}

/* Returns the span index of the longest prefix of `*cursor` that is a key, and advances `*cursor` past that prefix.
   Returns VOCABULARY_ABSENT if there is none. */
static uint32_t match_longest_prefix(const TreeLookup *lookup, char **cursor)
{
    for (char *end = *cursor + strlen(*cursor); end > *cursor; end = g_utf8_prev_char(end)) {
        char saved_byte = *end;
        *end = '\0';
        uint32_t span_index = vocabulary_find_word(lookup->keys, *cursor);
        *end = saved_byte;
        if (span_index != VOCABULARY_ABSENT) {
            *cursor = end;
            return span_index;
        }
    }
    return VOCABULARY_ABSENT;
}

bool tree_lookup_copy_trees(const TreeLookup *lookup, const char *sentence, DependencyTree *scratch_tree,
                            PackedTreesBuilder *builder)
{
    g_autofree char *key = create_key(sentence);
    g_autoptr(GArray) span_indices = g_array_new(false, false, sizeof(uint32_t));
    for (char *cursor = key; *cursor;) {
        uint32_t span_index = match_longest_prefix(lookup, &cursor);
        if (span_index == VOCABULARY_ABSENT)
            return false;
        g_array_append_val(span_indices, span_index);
    }
    PackedTrees trees = packed_trees_builder_get_trees(lookup->trees);
    for (size_t i = 0; i < span_indices->len; i++) {
        TreeSpan span = packed_trees_get_span(trees, g_array_index(span_indices, uint32_t, i));
        tree_span_unpack_sentence(span, vocabulary_get_words(lookup->words), scratch_tree);
        packed_trees_builder_add_tree(builder, scratch_tree);
    }
    return true;
}

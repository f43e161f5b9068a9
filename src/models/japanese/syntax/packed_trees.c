#include "models/japanese/syntax/packed_trees.h"

#include <string.h>

#include "core/base/hash.h"

TreeSpan tree_span_pop_sentence(TreeSpan *span)
{
    size_t word_count = 1;
    while (span->links[word_count - 1] != LINK_ROOT)
        word_count++;
    TreeSpan sentence = {span->word_ids, span->links, word_count};
    *span = (TreeSpan){span->word_ids + word_count, span->links + word_count, span->word_count - word_count};
    return sentence;
}

void tree_span_unpack_sentence(TreeSpan sentence, const char *const *words, DependencyTree *tree)
{
    dependency_tree_clear(tree);
    for (size_t i = 0, first_word_index = 0; i < sentence.word_count; i++) {
        const char *text = words[sentence.word_ids[i]];
        dependency_tree_add_word(tree, (TaggedWord){text, strlen(text), ""});
        uint32_t link = sentence.links[i];
        if (link != LINK_INSIDE) {
            int32_t head_index = link == LINK_ROOT ? HEAD_ROOT : (int32_t)(tree->bunsetsu->len + link);
            dependency_tree_add_bunsetsu(tree, first_word_index, head_index);
            first_word_index = i + 1;
        }
    }
}

uint64_t packed_trees_hash(uint64_t hash, PackedTrees trees)
{
    size_t byte_count = packed_trees_count_words(trees) * sizeof(uint32_t);
    hash = hash_add_bytes(hash, trees.word_ids, byte_count);
    hash = hash_add_bytes(hash, trees.links, byte_count);
    return hash_add_bytes(hash, trees.span_starts, (trees.span_count + 1) * sizeof(uint32_t));
}

static void store_vector(ArrayMap *arrays, const char *prefix, const char *name, const uint32_t *values,
                         size_t value_count)
{
    g_autofree char *path = g_strconcat(prefix, "/", name, nullptr);
    array_map_put_array(arrays, path, ARRAY_U32, value_count, 0, values);
}

void packed_trees_store(PackedTrees trees, ArrayMap *arrays, const char *prefix)
{
    store_vector(arrays, prefix, "words", trees.word_ids, packed_trees_count_words(trees));
    store_vector(arrays, prefix, "links", trees.links, packed_trees_count_words(trees));
    store_vector(arrays, prefix, "starts", trees.span_starts, trees.span_count + 1);
}

PackedTrees packed_trees_load(const ArrayMap *arrays, const char *prefix)
{
    const Array *starts = array_map_find_array(arrays, "%s/starts", prefix);
    g_assert(starts);
    return (PackedTrees){.word_ids = array_map_get_data(arrays, "%s/words", prefix),
                         .links = array_map_get_data(arrays, "%s/links", prefix),
                         .span_starts = starts->data,
                         .span_count = starts->row_count - 1};
}

struct PackedTreesBuilder {
    Vocabulary *vocabulary;
    GArray *word_ids, *links, *span_starts; /* uint32_t */
    GString *word_buffer;                   /* a NUL-terminated copy of the current word */
};

/* New elements are zero, which is LINK_INSIDE. The reserved size keeps `data` non-null in an empty array. */
static GArray *create_uint32_array()
{
    return g_array_sized_new(false, true, sizeof(uint32_t), 64);
}

PackedTreesBuilder *packed_trees_builder_new(Vocabulary *vocabulary)
{
    PackedTreesBuilder *builder = g_new(PackedTreesBuilder, 1);
    *builder = (PackedTreesBuilder){.vocabulary = vocabulary,
                                    .word_ids = create_uint32_array(),
                                    .links = create_uint32_array(),
                                    .span_starts = create_uint32_array(),
                                    .word_buffer = g_string_new(nullptr)};
    g_array_set_size(builder->span_starts, 1);
    return builder;
}

void packed_trees_builder_free(PackedTreesBuilder *builder)
{
    if (!builder)
        return;
    g_array_unref(builder->word_ids);
    g_array_unref(builder->links);
    g_array_unref(builder->span_starts);
    g_string_free(builder->word_buffer, true);
    g_free(builder);
}

void packed_trees_builder_add_tree(PackedTreesBuilder *builder, const DependencyTree *tree)
{
    size_t start = builder->word_ids->len;
    g_array_set_size(builder->word_ids, start + tree->words->len);
    g_array_set_size(builder->links, start + tree->words->len);
    for (size_t i = 0; i < tree->words->len; i++) {
        dependency_tree_append_text(tree, i, i + 1, g_string_truncate(builder->word_buffer, 0));
        g_array_index(builder->word_ids, uint32_t, start + i) =
            vocabulary_add_word(builder->vocabulary, builder->word_buffer->str);
    }
    for (size_t i = 0; i < tree->bunsetsu->len; i++) {
        int32_t head_index = dependency_tree_get_bunsetsu(tree, i)->head_index;
        g_array_index(builder->links, uint32_t, start + dependency_tree_get_bunsetsu_end(tree, i) - 1) =
            head_index == HEAD_ROOT ? LINK_ROOT : (uint32_t)(head_index - i);
    }
}

void packed_trees_builder_end_span(PackedTreesBuilder *builder)
{
    uint32_t word_count = builder->word_ids->len;
    g_array_append_val(builder->span_starts, word_count);
}

PackedTrees packed_trees_builder_get_trees(const PackedTreesBuilder *builder)
{
    return (PackedTrees){.word_ids = (uint32_t *)builder->word_ids->data,
                         .links = (uint32_t *)builder->links->data,
                         .span_starts = (uint32_t *)builder->span_starts->data,
                         .span_count = builder->span_starts->len - 1};
}

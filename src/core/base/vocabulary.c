#include "core/base/vocabulary.h"

struct Vocabulary {
    GStringChunk *storage;
    GHashTable *indices; /* maps a word to its index + 1, so that an absent word gives 0 */
    GArray *words;
};

Vocabulary *vocabulary_new()
{
    Vocabulary *vocabulary = g_new(Vocabulary, 1);
    *vocabulary = (Vocabulary){g_string_chunk_new(1 << 14), g_hash_table_new(g_str_hash, g_str_equal),
                               g_array_sized_new(true, false, sizeof(char *), 16)};
    return vocabulary;
}

void vocabulary_free(Vocabulary *vocabulary)
{
    if (!vocabulary)
        return;
    g_string_chunk_free(vocabulary->storage);
    g_hash_table_unref(vocabulary->indices);
    g_array_unref(vocabulary->words);
    g_free(vocabulary);
}

uint32_t vocabulary_add_word(Vocabulary *vocabulary, const char *word)
{
    uint32_t index = vocabulary_find_word(vocabulary, word);
    if (index != VOCABULARY_ABSENT)
        return index;
    char *copy = g_string_chunk_insert(vocabulary->storage, word);
    g_array_append_val(vocabulary->words, copy);
    g_hash_table_insert(vocabulary->indices, copy, GUINT_TO_POINTER(vocabulary->words->len));
    return vocabulary->words->len - 1;
}

uint32_t vocabulary_find_word(const Vocabulary *vocabulary, const char *word)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(vocabulary->indices, word)) - 1;
}

size_t vocabulary_get_size(const Vocabulary *vocabulary)
{
    return vocabulary->words->len;
}

const char *const *vocabulary_get_words(const Vocabulary *vocabulary)
{
    return (const char *const *)vocabulary->words->data;
}

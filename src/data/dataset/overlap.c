#include "data/dataset/overlap.h"

#include <inttypes.h>

#include "core/base/hash.h"

struct SeenTexts {
    GHashTable *hashes;           /* of pairs and of distinctive arguments, alone and with the name of their document */
    GHashTable *shared_documents; /* names, borrowed from the other corpus */
};

typedef struct PairHashes {
    uint64_t pair, arguments[2];
    bool is_distinctive[2];
    size_t length; /* of both arguments */
} PairHashes;

static PairHashes hash_pair(const Pair *pair)
{
    PairHashes hashes = {};
    for (size_t i = 0; i < 2; i++) {
        g_autofree char *normalised = g_utf8_normalize(pair->text[i], -1, G_NORMALIZE_NFKC);
        g_autoptr(GString) letters = g_string_new(nullptr);
        size_t length = 0;
        for (const char *next = normalised; next && *next; next = g_utf8_next_char(next)) {
            gunichar character = g_utf8_get_char(next);
            if (!g_unichar_isalnum(character) && !g_unichar_ismark(character))
                continue;
            g_string_append_unichar(letters, g_unichar_tolower(character));
            length += g_unichar_iswide(character) ? 2 : 1;
        }
        hashes.arguments[i] = hash_add_string(0, length ? letters->str : pair->text[i]);
        hashes.length += length;
        hashes.is_distinctive[i] = length >= MIN_DISTINCTIVE_ARGUMENT_LENGTH;
    }
    hashes.pair = hashes.arguments[0] + hashes.arguments[1];
    return hashes;
}

char *overlap_format_pair_hash(const Pair *pair)
{
    PairHashes hashes = hash_pair(pair);
    return hashes.length >= MIN_DISTINCTIVE_PAIR_LENGTH ? g_strdup_printf("%016" PRIx64, hashes.pair) : g_strdup("");
}

static bool is_seen(const Dataset *dataset, size_t pair_index)
{
    for (size_t fold_index = 0; fold_index < dataset_get_fold_count(dataset); fold_index++) {
        Split split = dataset_get_pair_splits(dataset, fold_index)[pair_index];
        if (split == SPLIT_TRAIN || split == SPLIT_DEV)
            return true;
    }
    return false;
}

static void add_hashes(SeenTexts *texts, const PairHashes *hashes, uint64_t salt)
{
    g_hash_table_add(texts->hashes, (void *)(hashes->pair ^ salt));
    for (size_t i = 0; i < 2; i++)
        if (hashes->is_distinctive[i])
            g_hash_table_add(texts->hashes, (void *)(hashes->arguments[i] ^ salt));
}

static bool has_any_hash(const SeenTexts *texts, const Pair *pair, uint64_t salt)
{
    PairHashes hashes = hash_pair(pair);
    return g_hash_table_contains(texts->hashes, (void *)(hashes.pair ^ salt)) ||
           g_hash_table_contains(texts->hashes, (void *)(hashes.arguments[0] ^ salt)) ||
           g_hash_table_contains(texts->hashes, (void *)(hashes.arguments[1] ^ salt));
}

SeenTexts *seen_texts_new(const Dataset *dataset, const Corpus *other)
{
    SeenTexts *texts = g_new(SeenTexts, 1);
    texts->hashes = g_hash_table_new(nullptr, nullptr);
    const Corpus *corpus = dataset_get_corpus(dataset);
    for (size_t pair_index = 0; pair_index < corpus->pair_count; pair_index++) {
        if (!is_seen(dataset, pair_index))
            continue;
        PairHashes hashes = hash_pair(&corpus->pairs[pair_index]);
        add_hashes(texts, &hashes, 0);
        add_hashes(texts, &hashes, hash_add_string(0, corpus->pairs[pair_index].document));
    }
    texts->shared_documents = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Pair *pair = other->pairs; pair < other->pairs + other->pair_count; pair++)
        if (*pair->document && has_any_hash(texts, pair, hash_add_string(0, pair->document)))
            g_hash_table_add(texts->shared_documents, (void *)pair->document);
    return texts;
}

void seen_texts_free(SeenTexts *texts)
{
    if (!texts)
        return;
    g_hash_table_unref(texts->hashes);
    g_hash_table_unref(texts->shared_documents);
    g_free(texts);
}

bool seen_texts_contain_pair(const SeenTexts *texts, const Pair *pair)
{
    return g_hash_table_contains(texts->shared_documents, pair->document) || has_any_hash(texts, pair, 0);
}

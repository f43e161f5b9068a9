#include "data/dataset/mined_pairs.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/base/vocabulary.h"

typedef struct MinedPair {
    uint64_t text_hash; /* the order of removal, so that it does not depend on the order of the rows */
    uint32_t pair_index, sense_index;
} MinedPair;

static int compare_by_text_hash(const void *a, const void *b)
{
    uint64_t hash_a = ((const MinedPair *)a)->text_hash, hash_b = ((const MinedPair *)b)->text_hash;
    return (hash_a > hash_b) - (hash_a < hash_b);
}

static bool is_mined_in_split(const Pair *pair, Split split)
{
    /* The corpus reader may prefix an id with the name of its split and one separator. */
    const char *id = pair->id, *split_name = split_get_name(split);
    if (g_str_has_prefix(id, split_name) && id[strlen(split_name)])
        id += strlen(split_name) + 1;
    return pair->split == split && g_str_has_prefix(id, MINED_ID_PREFIX);
}

bool mined_pairs_are_in_split(const Corpus *corpus, Split split)
{
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (is_mined_in_split(&corpus->pairs[i], split))
            return true;
    return false;
}

/* Sets `is_surplus` (pair count) for the mined pairs of `split` that exceed the count of the rarest sense. */
static void mark_surplus_pairs(const Corpus *corpus, Split split, bool *is_surplus)
{
    g_autoptr(Vocabulary) senses = vocabulary_new();
    g_autoptr(GArray) mined_pairs = g_array_new(false, false, sizeof(MinedPair));
    g_autofree size_t *count_by_sense = g_new0(size_t, corpus->pair_count);
    for (uint32_t i = 0; i < corpus->pair_count; i++) {
        const Pair *pair = &corpus->pairs[i];
        if (!is_mined_in_split(pair, split))
            continue;
        MinedPair mined = {.text_hash = hash_add_string(hash_add_string(0, pair->text[0]), pair->text[1]),
                           .pair_index = i,
                           .sense_index = vocabulary_add_word(senses, pair->senses)};
        g_array_append_val(mined_pairs, mined);
        count_by_sense[mined.sense_index]++;
    }
    size_t min_count = SIZE_MAX;
    for (size_t i = 0; i < mined_pairs->len; i++)
        min_count = MIN(min_count, count_by_sense[g_array_index(mined_pairs, MinedPair, i).sense_index]);
    g_array_sort(mined_pairs, compare_by_text_hash);
    for (size_t i = 0; i < mined_pairs->len; i++) {
        MinedPair mined = g_array_index(mined_pairs, MinedPair, i);
        is_surplus[mined.pair_index] = count_by_sense[mined.sense_index]-- > min_count;
    }
}

void mined_pairs_balance_senses(Corpus *corpus)
{
    g_assert(corpus->pair_count > 0);
    g_autofree bool *is_surplus = g_new0(bool, corpus->pair_count);
    mark_surplus_pairs(corpus, SPLIT_DEV, is_surplus);
    mark_surplus_pairs(corpus, SPLIT_TEST, is_surplus);
    size_t kept_count = 0;
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (!is_surplus[i])
            corpus->pairs[kept_count++] = corpus->pairs[i];
    if (kept_count < corpus->pair_count)
        corpus_add_skipped_pairs(corpus, (SkippedPairs){.reason = "mined dev and test pairs are balanced by sense",
                                                        .pair_count = corpus->pair_count - kept_count});
    corpus->pair_count = kept_count;
}

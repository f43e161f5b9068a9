#include "workflows/mining/mined_pair_set.h"

#include <math.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/base/string_util.h"
#include "core/base/vocabulary.h"
#include "data/corpus/corpus_view.h"

static const char *const BOUNDARY_NAMES[] = {
    [BOUNDARY_UTTERANCE] = "utterance", [BOUNDARY_SENTENCE] = "sentence", [BOUNDARY_CLAUSE] = "clause"};

typedef struct PairOrigin {
    const Connective *connective;
    ArgumentBoundary boundary;
    uint32_t dialogue_index;
} PairOrigin;

struct MinedPairSet {
    Vocabulary *dialogue_ids;
    Vocabulary *texts; /* the two arguments of each pair, joined by a tab: the key for detecting duplicates */
    GArray *pairs;     /* of PairOrigin, in the order of `texts` */
};

MinedPairSet *mined_pair_set_new()
{
    MinedPairSet *set = g_new(MinedPairSet, 1);
    *set = (MinedPairSet){vocabulary_new(), vocabulary_new(), g_array_new(false, false, sizeof(PairOrigin))};
    return set;
}

void mined_pair_set_free(MinedPairSet *set)
{
    if (!set)
        return;
    vocabulary_free(set->dialogue_ids);
    vocabulary_free(set->texts);
    g_array_unref(set->pairs);
    g_free(set);
}

uint32_t mined_pair_set_add_dialogue(MinedPairSet *set, const char *id)
{
    return vocabulary_add_word(set->dialogue_ids, id);
}

bool mined_pair_set_add_pair(MinedPairSet *set, const ArgumentPair *pair, ArgumentBoundary boundary,
                             uint32_t dialogue_index)
{
    g_autofree char *key = g_strconcat(pair->text[0]->str, "\t", pair->text[1]->str, nullptr);
    if (vocabulary_add_word(set->texts, key) < set->pairs->len)
        return false;
    g_array_append_vals(set->pairs, &(PairOrigin){pair->connective, boundary, dialogue_index}, 1);
    return true;
}

size_t mined_pair_set_get_pair_count(const MinedPairSet *set)
{
    return set->pairs->len;
}

size_t mined_pair_set_get_dialogue_count(const MinedPairSet *set)
{
    return vocabulary_get_size(set->dialogue_ids);
}

static int compare_by_hash(const void *left, const void *right, void *context)
{
    const uint64_t *hashes = context;
    uint64_t a = hashes[*(const uint32_t *)left], b = hashes[*(const uint32_t *)right];
    return (a > b) - (a < b);
}

/* Returns the split of each dialogue. They are ordered by the hashes of their ids, so that a dialogue's split depends
   on neither the order of the input nor the connectives. */
static Split *assign_splits(const Vocabulary *dialogue_ids, double dev_fraction, double test_fraction)
{
    size_t dialogue_count = vocabulary_get_size(dialogue_ids);
    g_autofree uint64_t *hashes = g_new(uint64_t, dialogue_count);
    g_autofree uint32_t *order = g_new(uint32_t, dialogue_count);
    for (uint32_t i = 0; i < dialogue_count; i++) {
        hashes[i] = hash_add_string(0, vocabulary_get_words(dialogue_ids)[i]);
        order[i] = i;
    }
    qsort_r(order, dialogue_count, sizeof *order, compare_by_hash, hashes);
    size_t test_count = (size_t)lround(test_fraction * (double)dialogue_count);
    size_t dev_count = (size_t)lround(dev_fraction * (double)dialogue_count);
    Split *splits = g_new(Split, dialogue_count);
    for (size_t i = 0; i < dialogue_count; i++)
        splits[order[i]] = i < test_count ? SPLIT_TEST : i < test_count + dev_count ? SPLIT_DEV : SPLIT_TRAIN;
    return splits;
}

Corpus *mined_pair_set_build_corpus(const MinedPairSet *set, double dev_fraction, double test_fraction)
{
    g_autofree Split *splits = assign_splits(set->dialogue_ids, dev_fraction, test_fraction);
    Corpus *corpus = corpus_new("");
    corpus->pair_count = set->pairs->len;
    corpus->pairs = g_new(Pair, corpus->pair_count);
    corpus->has_documents = corpus->has_splits = true;
    for (size_t i = 0; i < corpus->pair_count; i++) {
        const PairOrigin *pair = &g_array_index(set->pairs, PairOrigin, i);
        const char *key = vocabulary_get_words(set->texts)[i], *tab = strchr(key, '\t');
        g_autofree char *id = g_strdup_printf("%s%zu", MINED_ID_PREFIX, i + 1);
        corpus->pairs[i] = (Pair){.id = g_string_chunk_insert(corpus->strings, id),
                                  .document = vocabulary_get_words(set->dialogue_ids)[pair->dialogue_index],
                                  .senses = pair->connective->sense,
                                  .text = {g_string_chunk_insert_len(corpus->strings, key, tab - key), tab + 1},
                                  .split = splits[pair->dialogue_index]};
    }
    return corpus;
}

static void append_extra_field(void *pairs, size_t pair_index, size_t column_index, GString *field)
{
    const PairOrigin *pair = &g_array_index((GArray *)pairs, PairOrigin, pair_index);
    g_string_append(field, column_index == 0 ? pair->connective->name : BOUNDARY_NAMES[pair->boundary]);
}

void mined_pair_set_write_table(const MinedPairSet *set, const Corpus *corpus, Split split, FILE *out)
{
    g_autofree uint32_t *pair_indices = g_new(uint32_t, corpus->pair_count + 1); /* nullptr would select all pairs */
    CorpusView view = {.pair_indices = pair_indices,
                       .extra_column_names = STRING_LIST("connective", "cut"),
                       .append_extra_field = append_extra_field,
                       .context = set->pairs};
    for (uint32_t i = 0; i < corpus->pair_count; i++)
        if (split == SPLIT_NONE || split == corpus->pairs[i].split)
            pair_indices[view.pair_count++] = i;
    corpus_write_table(corpus, &view, out);
}

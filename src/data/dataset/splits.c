#include "data/dataset/splits.h"

#include "core/base/hash.h"
#include "core/base/random.h"

typedef struct FoldDocument {
    uint64_t hash; /* of the seed and its name; it determines the order of assignment */
    size_t pair_count, fold_index;
    Split split; /* in the current fold */
} FoldDocument;

size_t splits_get_min_document_count(size_t fold_count)
{
    return MAX(fold_count, fold_count == 2 ? 4 : 3);
}

static int compare_by_hash(const void *a, const void *b)
{
    uint64_t hash_a = (*(FoldDocument *const *)a)->hash, hash_b = (*(FoldDocument *const *)b)->hash;
    return (hash_a > hash_b) - (hash_a < hash_b);
}

/* Returns the documents in order of hash, and sets `document_by_pair`. A pair without a document forms one with its
   duplicates. */
static GPtrArray *list_documents(const Corpus *corpus, uint64_t seed, FoldDocument **document_by_pair)
{
    GPtrArray *documents = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) document_by_hash = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < corpus->pair_count; i++) {
        const Pair *pair = &corpus->pairs[i];
        uint64_t hash = *pair->document ? hash_add_string(seed, pair->document)
                                        : hash_add_string(hash_add_string(seed, pair->text[0]), pair->text[1]);
        FoldDocument *document = g_hash_table_lookup(document_by_hash, &hash);
        if (!document) {
            document = g_new(FoldDocument, 1);
            *document = (FoldDocument){.hash = hash};
            g_ptr_array_add(documents, document);
            g_hash_table_insert(document_by_hash, &document->hash, document);
        }
        document->pair_count++;
        document_by_pair[i] = document;
    }
    g_ptr_array_sort(documents, compare_by_hash);
    return documents;
}

/* Greedy: each document goes to the first fold with the minimum pair count so far. */
static void partition_documents(const GPtrArray *documents, size_t fold_count, size_t *pair_counts)
{
    for (size_t i = 0; i < documents->len; i++) {
        FoldDocument *document = documents->pdata[i];
        for (size_t fold_index = 1; fold_index < fold_count; fold_index++)
            if (pair_counts[fold_index] < pair_counts[document->fold_index])
                document->fold_index = fold_index;
        pair_counts[document->fold_index] += document->pair_count;
    }
}

/* Visits the documents in random order, and adds them to dev until it has a tenth of the `non_test_count` pairs. After
   the first, a document is skipped if dev would then have half of them. */
static void assign_document_splits(const GPtrArray *documents, size_t fold_index, size_t non_test_count, Random *random)
{
    g_autofree uint32_t *order = g_new(uint32_t, documents->len);
    for (uint32_t i = 0; i < documents->len; i++)
        order[i] = i;
    random_sample_items(random, order, documents->len, documents->len);
    size_t dev_count = 0;
    for (size_t i = 0; i < documents->len; i++) {
        FoldDocument *document = documents->pdata[order[i]];
        bool fits_dev =
            10 * dev_count < non_test_count && (!dev_count || 2 * (dev_count + document->pair_count) < non_test_count);
        document->split = document->fold_index == fold_index ? SPLIT_TEST : fits_dev ? SPLIT_DEV : SPLIT_TRAIN;
        if (document->split == SPLIT_DEV)
            dev_count += document->pair_count;
    }
}

size_t splits_assign_folds(const Corpus *corpus, size_t fold_count, uint64_t seed, Split *pair_splits)
{
    g_autofree FoldDocument **document_by_pair = g_new(FoldDocument *, corpus->pair_count);
    g_autoptr(GPtrArray) documents = list_documents(corpus, seed, document_by_pair);
    if (documents->len < splits_get_min_document_count(fold_count))
        return documents->len;
    g_autofree size_t *pair_counts = g_new0(size_t, fold_count);
    partition_documents(documents, fold_count, pair_counts);
    Random random = random_create_stream(seed, "dev");
    for (size_t fold_index = 0; fold_index < fold_count; fold_index++) {
        assign_document_splits(documents, fold_index, corpus->pair_count - pair_counts[fold_index], &random);
        for (size_t i = 0; i < corpus->pair_count; i++)
            pair_splits[fold_index * corpus->pair_count + i] = document_by_pair[i]->split;
    }
    return documents->len;
}

size_t splits_remove_duplicates(const uint32_t *duplicate_indices, size_t pair_count, Split split, Split *pair_splits)
{
    g_autofree bool *is_in_later_split = g_new0(bool, pair_count);
    for (size_t i = 0; i < pair_count; i++)
        is_in_later_split[duplicate_indices[i]] |= pair_splits[i] > split && pair_splits[i] != SPLIT_NONE;
    size_t removed_count = 0;
    for (size_t i = 0; i < pair_count; i++) {
        if (pair_splits[i] == split && is_in_later_split[duplicate_indices[i]]) {
            pair_splits[i] = SPLIT_NONE;
            removed_count++;
        }
    }
    return removed_count;
}

#include "results/evaluation/corpus_pool.h"

#include "core/schema/hdf5_paths.h"

static void free_pool(CorpusPool *pool)
{
    g_ptr_array_unref(pool->groups);
    g_free(pool);
}

/* Returns the group that `owners` has for `key`, unless that is `group`. Adds a new key. An empty key has no owner. */
static const TestGroup *find_other_owner(GHashTable *owners, const char *key, const TestGroup *group)
{
    const TestGroup *owner = g_hash_table_lookup(owners, key);
    if (!owner && *key)
        g_hash_table_insert(owners, (void *)key, (void *)group);
    return owner == group ? nullptr : owner;
}

/* Returns the note for a test document of `group` that an earlier corpus has, or "". Documents are the same if they
   have the same name, or if the earlier corpora have the text of most of its pairs. Adds the names and the text hashes
   of `group` to `groups_by_document` and `groups_by_text`. */
static const char *find_shared_document(const EvaluationInput *input, const TestGroup *group,
                                        GHashTable *groups_by_document, GHashTable *groups_by_text)
{
    const Array *text_hashes = sweep_record_find_examples(input->sweep, group->corpus, "all", COLUMN_TEXT_HASH);
    const TestSet *test_set = &group->test_set;
    g_autofree size_t *pair_counts = g_new0(size_t, test_set->document_count);
    g_autofree size_t *shared_counts = g_new0(size_t, test_set->document_count);
    for (size_t i = 0; i < test_set->example_count; i++)
        pair_counts[test_set->document_indices[i]]++;
    for (size_t i = 0; i < group->examples->senses->row_count; i++) {
        if (group->test_index_by_example[i] == NOT_IN_TEST_SET)
            continue;
        const char *document = array_get_string(group->examples->documents, i);
        const TestGroup *other = find_other_owner(groups_by_document, document, group);
        if (other)
            return string_intern_printf("%s and %s share the test document \"%s\" (if these are different texts, "
                                        "give them different names)",
                                        other->corpus, group->corpus, document);
        other = text_hashes ? find_other_owner(groups_by_text, array_get_string(text_hashes, i), group) : nullptr;
        size_t document_index = test_set->document_indices[group->test_index_by_example[i]];
        if (other && 2 * ++shared_counts[document_index] > pair_counts[document_index])
            return string_intern_printf("%s and %s share the text of the test %s \"%s\"", other->corpus, group->corpus,
                                        *document ? "document" : "pair",
                                        *document ? document : array_get_string(group->examples->ids, i));
    }
    return "";
}

static const char *describe_shared_document(const EvaluationInput *input, const GPtrArray *groups)
{
    g_autoptr(GHashTable) groups_by_document = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) groups_by_text = g_hash_table_new(g_str_hash, g_str_equal);
    const char *note = "";
    for (size_t i = 0; i < groups->len && !*note; i++)
        note = find_shared_document(input, groups->pdata[i], groups_by_document, groups_by_text);
    return note;
}

GPtrArray *corpus_pools_create(const EvaluationInput *input, const RunIndex *index)
{
    GPtrArray *pools = g_ptr_array_new_with_free_func((GDestroyNotify)free_pool);
    g_autoptr(GHashTable) pools_by_relation = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < index->groups->len; i++) {
        TestGroup *group = index->groups->pdata[i];
        if (!*group->corpus || group->is_transfer)
            continue;
        CorpusPool *pool = g_hash_table_lookup(pools_by_relation, group->relation);
        if (!pool) {
            pool = g_new0(CorpusPool, 1);
            pool->groups = g_ptr_array_new();
            g_ptr_array_add(pools, pool);
            g_hash_table_insert(pools_by_relation, (void *)group->relation, pool);
        }
        g_ptr_array_add(pool->groups, group);
    }
    for (size_t i = pools->len; i--;) {
        CorpusPool *pool = pools->pdata[i];
        if (pool->groups->len < 2)
            g_ptr_array_remove_index(pools, i);
        else
            pool->shared_document_note = describe_shared_document(input, pool->groups);
    }
    return pools;
}

void corpus_pool_set_columns(const GPtrArray *groups, Row *row)
{
    const TestGroup *first_group = groups->pdata[0];
    test_group_set_columns(
        &(TestGroup){.relation = first_group->relation,
                     .name = string_intern_printf("%s: %s", first_group->relation, POOLED_CORPUS_NAME),
                     .corpus = POOLED_CORPUS_NAME,
                     .test_corpus = POOLED_CORPUS_NAME},
        row);
    g_autoptr(GString) names = g_string_new(nullptr);
    for (size_t i = 0; i < groups->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", ((const TestGroup *)groups->pdata[i])->corpus);
    row_set_string(row, "corpora", names->str);
    row_set_integer(row, "corpus_count", groups->len);
}

/* Builds a dataset from a corpus: its examples, classes, id and splits. */
#include <stdlib.h>
#include <string.h>

#include "core/base/hash.h"
#include "data/corpus/corpus_option.h"
#include "data/corpus/corpus_summary.h"
#include "data/dataset/dataset_internal.h"
#include "data/dataset/mined_pairs.h"
#include "data/dataset/splits.h"
#include "data/dataset/tokenisation.h"
#include "math/stats/classification_task.h"

/* Adds examples/GROUP/{id,doc,sense} for the pairs whose element of `pair_splits` is `split`. If `pair_splits` is
   nullptr, adds examples/all, which has every pair and also the column `split`. */
static void store_examples(Dataset *dataset, const Split *pair_splits, Split split)
{
    static const char *const COLUMN_NAMES[] = {"id", "doc", "sense", "split"};
    const Corpus *corpus = dataset->corpus;
    size_t column_count = G_N_ELEMENTS(COLUMN_NAMES) - (pair_splits ? 1 : 0);
    g_autofree const char **cells = g_new(const char *, corpus->pair_count);
    for (size_t column = 0; column < column_count; column++) {
        size_t cell_count = 0;
        for (size_t i = 0; i < corpus->pair_count; i++) {
            const Pair *pair = &corpus->pairs[i];
            const char *row[] = {pair->id, pair->document, pair->senses, split_get_name(pair->split)};
            if (!pair_splits || pair_splits[i] == split)
                cells[cell_count++] = row[column];
        }
        g_autofree char *name =
            g_strdup_printf(PATH_EXAMPLES "/%s/%s", pair_splits ? split_get_name(split) : "all", COLUMN_NAMES[column]);
        array_map_put_strings(dataset->arrays, name, cells, cell_count);
    }
}

static const char *hash_example_column(const Dataset *dataset, const char *column_name)
{
    g_autofree char *name = g_strconcat(PATH_ALL_EXAMPLES "/", column_name, nullptr);
    return hash_format_hex(array_map_hash_prefix(0, dataset->arrays, name));
}

/* Sets the id and the input record. Each column has its own hash, so that an error message can specify the column that
   changed. */
static void identify_dataset(Dataset *dataset)
{
    const Corpus *corpus = dataset->corpus;
    uint64_t text_hash = 0;
    for (size_t i = 0; i < corpus->pair_count; i++)
        text_hash = hash_add_string(hash_add_string(text_hash, corpus->pairs[i].text[0]), corpus->pairs[i].text[1]);
    /* The senses determine top-level classes, but the same pairs can also have second-level ones. */
    bool has_second_level = *corpus->classes && strchr(*corpus->classes, '.');
    g_autofree char *column_hashes = g_strdup_printf(
        "%stext=%s senses=%s split=%s documents=%s ids=%s", has_second_level ? "sense_level=2 " : "",
        hash_format_hex(text_hash), hash_example_column(dataset, "sense"), hash_example_column(dataset, "split"),
        hash_example_column(dataset, "doc"), hash_example_column(dataset, "id"));
    dataset->id = content_id_from_hash(hash_add_string(0, column_hashes));

    InputRecord *record = dataset->input_record = input_record_new();
    record->key = (InputKey){INPUT_DATA, string_intern(DATASET_INPUT_NAME)};
    record->hash = dataset->id;
    record->path = string_intern(corpus->path);
    record->column_hashes = string_list_split(column_hashes, " ");
    record->pair_count = (int64_t)corpus->pair_count;
}

/* Reads the corpus of `options` into the empty `dataset`, and identifies it. */
static Status load_corpus(Dataset *dataset, const DatasetOptions *options, Error *err)
{
    TRY(corpus_read(&options->source, &dataset->corpus, err));
    dataset->owns_corpus = true;
    if (mined_pairs_are_in_split(dataset->corpus, SPLIT_TEST))
        dataset->task_name = "pseudo-implicit";
    if (options->balances_mined_pairs)
        mined_pairs_balance_senses(dataset->corpus);
    dataset->pair_count = dataset->corpus->pair_count;
    store_examples(dataset, nullptr, SPLIT_NONE);
    identify_dataset(dataset);
    return STATUS_OK;
}

Status dataset_read_corpus(const DatasetOptions *options, Corpus **corpus, ContentId *id, Error *err)
{
    g_autoptr(Dataset) dataset = dataset_new_empty();
    TRY(load_corpus(dataset, options, err));
    *id = dataset->id;
    *corpus = g_steal_pointer(&dataset->corpus);
    return STATUS_OK;
}

static bool has_class(const Vocabulary *sense_fields, const char *class_name)
{
    for (const char *const *senses = vocabulary_get_words(sense_fields); *senses; senses++)
        if (sense_list_contains(*senses, class_name))
            return true;
    return false;
}

static void store_senses(Dataset *dataset)
{
    const Corpus *corpus = dataset->corpus;
    g_autoptr(Vocabulary) sense_fields = vocabulary_new();
    uint32_t *sense_indices =
        array_map_allocate_array(dataset->arrays, DATASET_SENSE_INDICES, ARRAY_U32, corpus->pair_count, 0);
    for (size_t i = 0; i < corpus->pair_count; i++)
        sense_indices[i] = vocabulary_add_word(sense_fields, corpus->pairs[i].senses);
    array_map_put_strings(dataset->arrays, DATASET_SENSE_FIELDS, vocabulary_get_words(sense_fields),
                          vocabulary_get_size(sense_fields));

    g_autofree const char **class_names = g_new0(const char *, string_list_get_count(corpus->classes) + 1);
    size_t class_count = 0;
    for (StringList name = corpus->classes; name && *name; name++)
        if (has_class(sense_fields, *name))
            class_names[class_count++] = *name;
    /* This is the order of the stored probabilities, so it must not depend on the order of `classes:`. */
    qsort(class_names, class_count, sizeof *class_names, string_compare_indirect);
    array_map_put_strings(dataset->arrays, DATASET_CLASS_NAMES, class_names, class_count);
    dataset->class_names = string_list_intern(class_names);
}

static Status assign_folds(const Corpus *corpus, const DatasetOptions *options, Split *splits, GString *summary,
                           Error *err)
{
    size_t document_count = splits_assign_folds(corpus, options->fold_count, options->fold_seed, splits);
    size_t min_document_count = splits_get_min_document_count(options->fold_count);
    if (document_count < min_document_count)
        return INPUT_ERROR(err,
                           "%s: %zu folds require at least %zu documents, but %s has %zu; reduce folds, or remove the "
                           "doc column",
                           options->fold_count_location, options->fold_count, min_document_count, corpus->path,
                           document_count);
    g_string_append_printf(summary, "%zu folds of %zu %s replace the corpus's split.\n", options->fold_count,
                           document_count, corpus->has_documents ? "documents" : "distinct pairs");
    return STATUS_OK;
}

static Status copy_corpus_splits(const Corpus *corpus, const DatasetOptions *options, Split *splits, Error *err)
{
    if (!corpus->has_splits && !options->is_test_only)
        return INPUT_ERROR(err,
                           "%s: the pairs have no split; add a column \"split\" with the values train, dev and test, "
                           "or add \"folds: 10\" to %s",
                           corpus->path, options->sweep_path);
    for (size_t i = 0; i < corpus->pair_count; i++)
        splits[i] = corpus->has_splits ? corpus->pairs[i].split : SPLIT_TEST;
    return STATUS_OK;
}

/* Prevents leakage: in each fold of `splits`, removes from train and dev the pairs that recur in a later split. */
static Status remove_duplicates(const Corpus *corpus, size_t fold_count, Split *splits, GString *summary, Error *err)
{
    g_autofree uint32_t *duplicate_indices = corpus_find_duplicates(corpus);
    for (Split split = SPLIT_TRAIN; split < SPLIT_TEST; split++) {
        const char *later_splits = split == SPLIT_DEV ? "test" : "dev or test";
        size_t max_removed_count = 0;
        for (size_t fold_index = 0; fold_index < MAX(fold_count, 1); fold_index++) {
            Split *pair_splits = splits + fold_index * corpus->pair_count;
            size_t removed_count = splits_remove_duplicates(duplicate_indices, corpus->pair_count, split, pair_splits);
            if (removed_count && !memchr(pair_splits, split, corpus->pair_count))
                return INPUT_ERROR(err,
                                   "%s: every %s pair is also in %s, which would inflate the test scores; add distinct "
                                   "%s pairs, or set \"folds: 10\"",
                                   corpus->path, split_get_name(split), later_splits, split_get_name(split));
            max_removed_count = MAX(max_removed_count, removed_count);
        }
        if (max_removed_count)
            g_string_append_printf(summary, "Removed from %s, because %s has the same two texts: %s%zu pair%s%s.\n",
                                   split_get_name(split), later_splits, fold_count ? "up to " : "", max_removed_count,
                                   string_get_plural_suffix(max_removed_count), fold_count ? " per fold" : "");
    }
    return STATUS_OK;
}

/* A tested pair without a document would count as independent of the rest of its document, which narrows intervals and,
   with folds, leaks that document into training. `splits` has those of the first fold. */
static Status check_tested_documents(const Corpus *corpus, bool has_folds, const Split *splits, Error *err)
{
    const Pair *pair_without_document = nullptr;
    bool has_document = false;
    for (size_t i = corpus->pair_count; corpus->has_documents && i-- > 0;) {
        if (!has_folds && splits[i] != SPLIT_TEST)
            continue;
        if (*corpus->pairs[i].document)
            has_document = true;
        else
            pair_without_document = &corpus->pairs[i];
    }
    if (!has_document || !pair_without_document)
        return STATUS_OK;
    return INPUT_ERROR(err,
                       "%s:%zu: this pair is tested and has no document, but other tested pairs have one; name its "
                       "document, with a unique name if it is the only pair of it",
                       pair_without_document->file, pair_without_document->line);
}

static Status store_splits(Dataset *dataset, const DatasetOptions *options, GString *summary, Error *err)
{
    const Corpus *corpus = dataset->corpus;
    Split *splits = array_map_allocate_array(dataset->arrays, DATASET_SPLITS, ARRAY_U8, MAX(options->fold_count, 1),
                                             corpus->pair_count);
    TRY(options->fold_count ? assign_folds(corpus, options, splits, summary, err)
                            : copy_corpus_splits(corpus, options, splits, err));
    TRY(check_tested_documents(corpus, options->fold_count > 0, splits, err));
    if (!options->is_test_only)
        TRY(remove_duplicates(corpus, options->fold_count, splits, summary, err));
    if (!options->fold_count) {
        store_examples(dataset, splits, SPLIT_DEV);
        store_examples(dataset, splits, SPLIT_TEST);
    }
    return STATUS_OK;
}

/* With folds, a corpus without splits has training pairs, but one with only a test split has none. */
static bool has_training_pairs(const Corpus *corpus, size_t fold_count)
{
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (corpus->has_splits ? corpus->pairs[i].split == SPLIT_TRAIN : fold_count > 0)
            return true;
    return false;
}

Status dataset_read(const DatasetOptions *options, GString *summary, Dataset **dataset, Error *err)
{
    g_autoptr(Dataset) new_dataset = dataset_new_empty();
    TRY(load_corpus(new_dataset, options, err));
    corpus_append_summary(new_dataset->corpus, summary);
    store_senses(new_dataset);

    InputRecord *record = new_dataset->input_record;
    for (const CorpusOption *option = CORPUS_OPTIONS; option->name; option++)
        row_set_string(record->options, option->name, row_find_string(options->source.options, option->name, ""));
    tokenisation_record_conventions(new_dataset->corpus, record, new_dataset->arrays);

    DatasetOptions split_options = *options;
    split_options.is_test_only |=
        options->is_test_only_without_training_pairs && !has_training_pairs(new_dataset->corpus, options->fold_count);
    split_options.fold_count = split_options.is_test_only ? 0 : options->fold_count;
    new_dataset->is_test_only = split_options.is_test_only;
    TRY(store_splits(new_dataset, &split_options, summary, err));
    dataset_index_arrays(new_dataset);
    *dataset = g_steal_pointer(&new_dataset);
    return STATUS_OK;
}

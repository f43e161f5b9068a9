#include "data/corpus/corpus_summary.h"

#include <string.h>

#include "math/stats/classification_task.h"

typedef size_t CountsBySplit[SPLIT_NONE + 1];

/* Appends one row of the table. A split has a column only if it has pairs. */
static void append_count_row(GString *output, const char *label, int label_width, const CountsBySplit counts,
                             const CountsBySplit pair_counts)
{
    g_string_append_printf(output, "  %s%*s", label, label_width - (int)g_utf8_strlen(label, -1), "");
    for (Split split = 0; split <= SPLIT_NONE; split++)
        if (pair_counts[split])
            g_string_append_printf(output, " %8zu", counts[split]);
    g_string_append_c(output, '\n');
}

/* Returns the set of the document names in `split`, which borrows them from `corpus`. */
static GHashTable *collect_documents(const Corpus *corpus, Split split)
{
    GHashTable *documents = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++)
        if (pair->split == split && *pair->document)
            g_hash_table_add(documents, (char *)pair->document);
    return documents;
}

static void append_count_table(const Corpus *corpus, GString *output)
{
    const Pair *pairs_end = corpus->pairs + corpus->pair_count;
    CountsBySplit pair_counts = {}, document_counts = {};
    for (const Pair *pair = corpus->pairs; pair < pairs_end; pair++)
        pair_counts[pair->split]++;
    for (Split split = 0; split <= SPLIT_NONE; split++) {
        g_autoptr(GHashTable) documents = collect_documents(corpus, split);
        document_counts[split] = g_hash_table_size(documents);
    }
    int label_width = (int)strlen("documents");
    for (StringList class_name = corpus->classes; *class_name; class_name++)
        label_width = MAX(label_width, (int)g_utf8_strlen(*class_name, -1));

    g_string_append_printf(output, "  %*s", label_width, "");
    for (Split split = 0; split <= SPLIT_NONE; split++)
        if (pair_counts[split])
            g_string_append_printf(output, " %8s", split == SPLIT_NONE ? "no split" : split_get_name(split));
    g_string_append_c(output, '\n');
    for (StringList class_name = corpus->classes; *class_name; class_name++) {
        CountsBySplit class_counts = {};
        for (const Pair *pair = corpus->pairs; pair < pairs_end; pair++)
            class_counts[pair->split] += sense_list_contains(pair->senses, *class_name);
        append_count_row(output, *class_name, label_width, class_counts, pair_counts);
    }
    append_count_row(output, "pairs", label_width, pair_counts, pair_counts);
    if (corpus->has_documents)
        append_count_row(output, "documents", label_width, document_counts, pair_counts);
}

/* Returns, for each pair, the first training pair with the same texts, or nullptr. The caller frees it with g_free. */
static const Pair **find_training_duplicates(const Corpus *corpus)
{
    g_autofree uint32_t *first_indices = corpus_find_duplicates(corpus);
    const Pair **duplicates = g_new0(const Pair *, corpus->pair_count + 1);
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (corpus->pairs[i].split == SPLIT_TRAIN && !duplicates[first_indices[i]])
            duplicates[first_indices[i]] = &corpus->pairs[i];
    for (size_t i = 0; i < corpus->pair_count; i++)
        duplicates[i] = duplicates[first_indices[i]];
    return duplicates;
}

/* Reports the pairs of `split` that are also in train, and returns whether there are any. */
static bool append_pair_overlap(const Corpus *corpus, const Pair *const *training_duplicates, Split split,
                                GString *output)
{
    size_t overlap_count = 0, first_index = 0;
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (corpus->pairs[i].split == split && training_duplicates[i] && overlap_count++ == 0)
            first_index = i;
    if (overlap_count == 0)
        return false;
    const Pair *pair = &corpus->pairs[first_index], *duplicate = training_duplicates[first_index];
    g_string_append_printf(output, "Pairs in both train and %s: %zu, the first at %s:%zu and %s:%zu.\n",
                           split_get_name(split), overlap_count, duplicate->file, duplicate->line, pair->file,
                           pair->line);
    return true;
}

/* Reports the documents of `split` that are also in train, and returns whether there are any. */
static bool append_document_overlap(const Corpus *corpus, GHashTable *training_documents, Split split, GString *output)
{
    g_autoptr(GHashTable) overlap = g_hash_table_new(g_str_hash, g_str_equal);
    const char *first_document = nullptr;
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        if (pair->split != split || !g_hash_table_contains(training_documents, pair->document))
            continue;
        g_hash_table_add(overlap, (char *)pair->document);
        first_document = first_document ? first_document : pair->document;
    }
    if (first_document)
        g_string_append_printf(output, "Documents in both train and %s: %u, the first being %s.\n",
                               split_get_name(split), g_hash_table_size(overlap), first_document);
    return first_document;
}

static void append_overlaps(const Corpus *corpus, GString *output)
{
    g_autofree const Pair **training_duplicates = find_training_duplicates(corpus);
    g_autoptr(GHashTable) training_documents = collect_documents(corpus, SPLIT_TRAIN);
    for (Split split = SPLIT_DEV; split <= SPLIT_TEST; split++) {
        bool has_overlap = append_pair_overlap(corpus, training_duplicates, split, output);
        has_overlap |= append_document_overlap(corpus, training_documents, split, output);
        if (split == SPLIT_TEST && !has_overlap)
            g_string_append_printf(output, "No pair%s is in both train and test.\n",
                                   corpus->has_documents ? " or document" : "");
    }
}

void corpus_append_summary(const Corpus *corpus, GString *output)
{
    g_string_append_printf(output, "Corpus: %s, %zu pair%s", corpus->path, corpus->pair_count,
                           string_get_plural_suffix(corpus->pair_count));
    if (*corpus->conventions)
        g_string_append_printf(output, " (%s)", corpus->conventions);
    g_string_append(output, ".\n");
    append_count_table(corpus, output);
    if (corpus->segmentation == SEGMENTATION_CHARACTERS)
        g_string_append(
            output, "The text has no spaces between words, so the built-in models treat each character as a word.\n");
    if (corpus->skipped->len) {
        corpus_append_skip_reasons(corpus, g_string_append(output, "Skipped: "));
        g_string_append(output, ".\n");
    }
    if (corpus->has_splits)
        append_overlaps(corpus, output);
}

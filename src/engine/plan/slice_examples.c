#include "engine/plan/slice_examples.h"

#include "core/schema/corpus_description.h"
#include "core/schema/hdf5_paths.h"
#include "data/dataset/slice_columns.h"

/* A column with more values is an identifier or free text. */
constexpr size_t MAX_SLICE_VALUE_COUNT = 100;

static const char *format_array_name(const PreparedCorpus *corpus, const char *prefix, const char *column)
{
    return string_intern_printf("%sall/%s%s", corpus_get_examples_prefix(corpus->config->corpus_name), prefix, column);
}

static Status add_slice_column(const SweepConfig *config, const GPtrArray *corpora, const char *name, Error *err)
{
    const char *location = config->path;
    bool has_values = false;
    for (size_t i = 0; i < corpora->len; i++) {
        PreparedCorpus *corpus = corpora->pdata[i];
        const Corpus *pairs = dataset_get_corpus(corpus->context->dataset);
        size_t value_count;
        slice_columns_add_values(pairs, name, format_array_name(corpus, COLUMN_SLICE_PREFIX, name), corpus->examples,
                                 &value_count);
        if (value_count > MAX_SLICE_VALUE_COUNT)
            return INPUT_ERROR(err,
                               "%s: slices: the column \"%s\" of %s has %zu values, and the maximum is %zu; group them "
                               "in another column",
                               location, name, pairs->path, value_count, MAX_SLICE_VALUE_COUNT);
        if (!value_count)
            g_string_append_printf(corpus->context->summary, "It has no slices by %s.\n", name);
        has_values |= value_count > 0;
    }
    if (!has_values)
        return INPUT_ERROR(err,
                           "%s: slices: no pair has a value of \"%s\"; add that column to the corpus and to "
                           "extra_columns under data:, or use length",
                           location, name);
    return STATUS_OK;
}

Status slice_examples_add_columns(const SweepConfig *config, const GPtrArray *corpora, Error *err)
{
    for (StringList name = config->metadata->slice_names; name && *name; name++)
        TRY(add_slice_column(config, corpora, *name, err));
    for (size_t i = 0; i < corpora->len; i++) {
        PreparedCorpus *corpus = corpora->pdata[i];
        if (*corpus->config->corpus_name)
            slice_columns_add_text_hashes(dataset_get_corpus(corpus->context->dataset),
                                          format_array_name(corpus, "", COLUMN_TEXT_HASH), corpus->examples);
    }
    return STATUS_OK;
}

#include "data/corpus/corpus_source.h"

#include "core/io/text_file.h"
#include "data/corpus/corpus_option.h"
#include "data/corpus/reader/finalisation.h"
#include "data/corpus/reader/format_detection.h"
#include "data/corpus/tokeniser.h"

/* The file name of CorpusSource.input_pairs in messages. */
static const char INPUT_PAIRS_NAME[] = "input pairs";

/* For a corpus whose labels all omit their class. */
constexpr size_t MIN_PAIRS_PER_UNKNOWN_LABEL = 4;

static Pair *get_pair(const CorpusReader *reader, size_t index)
{
    return &g_array_index(reader->pairs, Pair, index);
}

/* A single argument is too short for a reliable test, so the pairs from `start_index` onwards are tested together. */
static bool is_raw_text(const CorpusReader *reader, size_t start_index)
{
    size_t separate_count = 0, unsplit_count = 0;
    for (size_t i = start_index; i < reader->pairs->len; i++) {
        for (size_t side = 0; side < 2; side++) {
            TokenisationCounts counts = tokeniser_count_indicators(get_pair(reader, i)->text[side]);
            separate_count += counts.separate_count;
            unsplit_count += counts.unsplit_count;
        }
    }
    return unsplit_count > separate_count;
}

static bool is_japanese_text(const CorpusReader *reader, size_t start_index)
{
    size_t japanese_count = 0;
    for (size_t i = start_index; i < reader->pairs->len; i++)
        japanese_count += tokeniser_is_japanese(get_pair(reader, i)->text[0]);
    return 2 * japanese_count > reader->pairs->len - start_index;
}

/* Applies the option `tokenise` to the pairs from `start_index` onwards. */
static Status tokenise_pairs(CorpusReader *reader, const CorpusSource *source, size_t start_index, Error *err)
{
    TokeniseMode mode = reader->options.tokenise_mode;
    if (source->is_untokenised || (mode != TOKENISE_ALWAYS && is_japanese_text(reader, start_index))) {
        reader->corpus->is_untokenised = true;
        return STATUS_OK;
    }
    if (mode == TOKENISE_NEVER ||
        (mode == TOKENISE_AUTO && (reader->is_path_tokenised || !is_raw_text(reader, start_index))))
        return STATUS_OK;
    for (size_t i = start_index; i < reader->pairs->len; i++)
        TRY(corpus_tokenise_pair(reader->corpus, get_pair(reader, i), err));
    return STATUS_OK;
}

/* Explains why the current path, called `name`, has no usable pairs. */
static Status set_no_pairs_error(const CorpusReader *reader, const char *name, Error *err)
{
    const RecordCounts *counts = &reader->path_counts;
    if (counts->unknown_sense_count) {
        g_autofree char *unknown_classes = sense_resolver_list_unknown_classes(reader->sense_resolver);
        return INPUT_ERROR(err,
                           "%s: no label is one of the classes %s; to use the file's labels, set the option classes to "
                           "%s (or to auto)",
                           name, string_list_join(sense_resolver_get_classes(reader->sense_resolver), ", "),
                           unknown_classes);
    }
    if (counts->masked_count)
        return INPUT_ERROR(err,
                           "%s: the text of all %zu pairs is masked with underscores, as in the public release of a "
                           "licensed corpus; restore it from the licensed text with the publisher's script",
                           name, counts->masked_count);
    if (counts->total_count == 0)
        return INPUT_ERROR(err, "%s: there are no pairs; add one row for each pair", name);
    if (counts->unselected_type_count == counts->total_count)
        return INPUT_ERROR(err,
                           "%s: none of the %zu relations has a selected type; select others with the option types",
                           name, counts->total_count);
    g_autoptr(GString) reasons = g_string_new("");
    corpus_append_skip_reasons(reader->corpus, reasons);
    return INPUT_ERROR(err, "%s: every pair was skipped: %s", name, reasons->str);
}

/* Reads the file or directory at `path`. Unless `split` is SPLIT_NONE, all of its pairs are assigned to it. */
static Status read_path(CorpusReader *reader, const CorpusSource *source, const char *path, Split split, Error *err)
{
    size_t start_index = reader->pairs->len;
    reader->path_split = split;
    reader->path_counts = (RecordCounts){};
    TRY(format_detect_and_parse(reader, path, err));
    /* RST and other label sets share some names with PDTB's subtypes, such as "contrast". */
    size_t pair_count = reader->pairs->len - start_index;
    bool has_other_label_set = sense_resolver_has_only_subtypes(reader->sense_resolver) && !reader->is_unlabelled &&
                               reader->path_counts.unknown_sense_count * MIN_PAIRS_PER_UNKNOWN_LABEL > pair_count;
    if (!pair_count || has_other_label_set)
        return set_no_pairs_error(reader, text_file_get_display_name(path), err);
    return tokenise_pairs(reader, source, start_index, err);
}

static bool is_valid_utf8(const Pair *pair)
{
    const char *strings[] = {pair->id, pair->text[0], pair->text[1], pair->frames[0], pair->frames[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        if (strings[i] && !g_utf8_validate(strings[i], -1, nullptr))
            return false;
    return true;
}

/* No input pair may be skipped, since the caller identifies them by index. */
static Status read_input_pairs(CorpusReader *reader, const CorpusSource *source, Error *err)
{
    reader->file_name = reader->corpus->path = INPUT_PAIRS_NAME;
    for (size_t i = 0; i < source->input_pair_count; i++) {
        const Pair *pair = &source->input_pairs[i];
        CorpusRecord record = {.id = pair->id,
                               .text = {pair->text[0], pair->text[1]},
                               .frames = {pair->frames[0], pair->frames[1]},
                               .line = i + 1};
        if (!is_valid_utf8(pair))
            return INPUT_ERROR(err, "%s:%zu: the text is not UTF-8; convert it", reader->file_name, record.line);
        reader->corpus->has_frame_columns |= pair->frames[0] || pair->frames[1];
        if (pair->text[0] && pair->text[1])
            TRY(corpus_reader_add_record(reader, &record, err));
        if (reader->pairs->len == i)
            return INPUT_ERROR(err, "%s:%zu: an argument is empty or masked; provide the text of both arguments",
                               reader->file_name, record.line);
    }
    return tokenise_pairs(reader, source, 0, err);
}

static Status parse_options(const CorpusSource *source, ReadOptions *options, Error *err)
{
    *options = read_options_get_defaults();
    for (const CorpusOption *option = CORPUS_OPTIONS; source->options && option->name; option++) {
        const char *value = row_find_string(source->options, option->name, "");
        if (*value)
            TRY(read_options_set_option(options, option->name, value, err));
    }
    return STATUS_OK;
}

/* Returns the paths of `source` as a comma-separated list. The caller frees it with g_free. */
static char *join_paths(const CorpusSource *source)
{
    GString *paths = g_string_new(source->path ? text_file_get_display_name(source->path) : "");
    for (Split split = 0; split < SPLIT_NONE; split++)
        if (source->split_paths[split])
            g_string_append_printf(paths, "%s%s", paths->len ? ", " : "",
                                   text_file_get_display_name(source->split_paths[split]));
    return g_string_free(paths, false);
}

Status corpus_read(const CorpusSource *source, Corpus **corpus, Error *err)
{
    ReadOptions options;
    TRY(parse_options(source, &options, err));
    g_autofree char *corpus_path = join_paths(source);
    g_autoptr(CorpusReader) reader = corpus_reader_new(corpus_path, &options, source->is_unlabelled);
    if (source->input_pairs)
        TRY(read_input_pairs(reader, source, err));
    if (source->path)
        TRY(read_path(reader, source, source->path, SPLIT_NONE, err));
    for (Split split = 0; split < SPLIT_NONE; split++)
        if (source->split_paths[split])
            TRY(read_path(reader, source, source->split_paths[split], split, err));
    if (reader->pairs->len == 0)
        return INPUT_ERROR(err,
                           "no corpus is specified; specify a file, a directory, or files for train, dev and test");
    return corpus_reader_finalise(reader, corpus, err);
}

#include "data/corpus/reader/corpus_reader.h"

#include <string.h>

#include "data/corpus/reader/name_list.h"
#include "data/corpus/tokeniser.h"

CorpusReader *corpus_reader_new(const char *corpus_path, const ReadOptions *options, bool is_unlabelled)
{
    CorpusReader *reader = g_new(CorpusReader, 1);
    *reader = (CorpusReader){
        .options = *options,
        .is_unlabelled = is_unlabelled,
        .sense_resolver = sense_resolver_new(options->classes, options->infers_classes),
        .corpus = corpus_new(corpus_path),
        .pairs = g_array_new(false, false, sizeof(Pair)),
        .document_splits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .unused_columns = vocabulary_new(),
        .alias_columns = vocabulary_new(),
        .scratch = g_string_new(""),
        .path_split = SPLIT_NONE,
        .file_split = SPLIT_NONE,
    };
    if (is_unlabelled) /* only training uses the extra columns */
        reader->options.extra_columns = nullptr;
    reader->corpus->extra_column_names = reader->options.extra_columns;
    return reader;
}

void corpus_reader_free(CorpusReader *reader)
{
    if (!reader)
        return;
    sense_resolver_free(reader->sense_resolver);
    corpus_free(reader->corpus);
    g_array_unref(reader->pairs);
    g_hash_table_unref(reader->document_splits);
    vocabulary_free(reader->unused_columns);
    vocabulary_free(reader->alias_columns);
    g_string_free(reader->scratch, true);
    g_free(reader);
}

Split split_parse_name(const char *name)
{
    static const char *const SYNONYMS[][6] = {
        [SPLIT_TRAIN] = {"train", "training"},
        [SPLIT_DEV] = {"dev", "development", "validation", "valid", "val"},
        [SPLIT_TEST] = {"test", "testing"},
    };
    Split split = SPLIT_TRAIN;
    while (split < SPLIT_NONE && !name_list_find_name(SYNONYMS[split], name))
        split++;
    return split;
}

bool corpus_record_is_masked(const CorpusRecord *record)
{
    for (size_t side = 0; side < 2; side++) {
        const char *text = record->text[side];
        if (text[strspn(text, "_ <*>\t\r\n")] || !strchr(text, '_'))
            return false;
    }
    return true;
}

/* Returns `field`, or "" if it is nullptr or R's NA. This does not apply to an argument, in which NA is a word. */
static const char *get_optional_field(const char *field)
{
    return !field || strcmp(field, "NA") == 0 ? "" : field;
}

/* Counts a skipped record. `record` is reported by its location if it may be an error in the input; otherwise it is
   nullptr. Returns STATUS_OK. */
static Status skip_record(CorpusReader *reader, const char *reason, const CorpusRecord *record)
{
    g_autofree char *location = record ? g_strdup_printf("%s:%zu", reader->file_name, record->line) : nullptr;
    corpus_add_skipped_pairs(reader->corpus, (SkippedPairs){reason, 1, location});
    return STATUS_OK;
}

/* Returns the section of a document named like wsj_0201. For any other name, returns WSJ_SECTION_COUNT or more. */
static size_t parse_wsj_section(const char *document)
{
    if (g_ascii_strncasecmp(document, "wsj_", 4) != 0 || strspn(document + 4, "0123456789") != 4)
        return WSJ_SECTION_COUNT;
    return g_ascii_strtoull(document + 4, nullptr, 10) / 100;
}

/* Sets `*split`. The split of the path has the highest precedence, then an explicit `sections` option, then the
   record's own field. The default section scheme applies only if neither the record nor its file name has a split, and
   splits.md overrides the file name. Sets `*is_excluded` if the scheme or splits.md assigns the document to no split.
 */
static Status assign_split(CorpusReader *reader, const CorpusRecord *record, Split *split, bool *is_excluded,
                           Error *err)
{
    const ReadOptions *options = &reader->options;
    *split = reader->path_split;
    *is_excluded = false;
    if (*split != SPLIT_NONE || !options->section_scheme)
        return STATUS_OK;

    const char *document = get_optional_field(record->document), *split_name = get_optional_field(record->split);
    size_t section = parse_wsj_section(document);
    bool is_wsj = section < WSJ_SECTION_COUNT;
    if (options->is_section_scheme_explicit && !is_wsj && !reader->is_unlabelled)
        return INPUT_ERROR(err,
                           "%s:%zu: sections applies to documents named like wsj_0201, but this document is \"%.80s\"; "
                           "remove that option",
                           reader->file_name, record->line, document);
    bool has_own_split = *split_name || reader->file_split != SPLIT_NONE;
    if (is_wsj && (options->is_section_scheme_explicit || (record->is_from_treebank && !has_own_split))) {
        reader->uses_section_splits = true;
        *split = options->section_splits[section];
        *is_excluded = *split == SPLIT_NONE;
    } else if (*split_name) {
        *split = split_parse_name(split_name);
        if (*split == SPLIT_NONE && !reader->is_unlabelled)
            return INPUT_ERROR(err, "%s:%zu: invalid split \"%.80s\"; use train, dev or test", reader->file_name,
                               record->line, split_name);
    } else {
        void *entry = record->is_from_treebank ? g_hash_table_lookup(reader->document_splits, document) : nullptr;
        *split = entry ? (Split)(GPOINTER_TO_SIZE(entry) - 1) : reader->file_split;
        *is_excluded = entry && *split == SPLIT_NONE;
    }
    return STATUS_OK;
}

/* PDTB annotates relations of these types without a sense. */
static bool is_type_without_sense(RelationType type)
{
    return type == RELATION_ENTREL || type == RELATION_NOREL || type == RELATION_HYPOPHORA;
}

/* Returns the type in the sense field of `record`, if it is a type without a sense and is not one of the classes.
   Otherwise returns RELATION_UNKNOWN. */
static RelationType find_type_in_sense_field(const CorpusReader *reader, const CorpusRecord *record)
{
    RelationType type = record->senses ? relation_type_parse(record->senses) : RELATION_UNKNOWN;
    bool is_type = is_type_without_sense(type) && !sense_resolver_has_class(reader->sense_resolver, record->senses);
    return is_type ? type : RELATION_UNKNOWN;
}

/* Sets `*type` to the relation type of `record`, which is RELATION_UNKNOWN if it has none. */
static Status assign_type(CorpusReader *reader, const CorpusRecord *record, RelationType *type, Error *err)
{
    if (record->type && *record->type) {
        *type = relation_type_parse(record->type);
        if (*type == RELATION_UNKNOWN)
            return INPUT_ERROR(
                err, "%s:%zu: \"%.80s\" is not a relation type; use a PDTB type, such as Implicit or Explicit",
                reader->file_name, record->line, record->type);
        reader->has_type_field = true;
    } else {
        *type = reader->is_unlabelled ? RELATION_UNKNOWN : find_type_in_sense_field(reader, record);
    }
    reader->has_type[*type] = true;
    return STATUS_OK;
}

/* Returns the unvalidated labels of `record`, whose relation type is `type`. The result may be reader->scratch. */
static const char *get_labels(const CorpusReader *reader, const CorpusRecord *record, RelationType type)
{
    if (is_type_without_sense(type)) {
        if (sense_resolver_has_class(reader->sense_resolver, relation_type_get_name(type)))
            return relation_type_get_name(type);
        return type == RELATION_ENTREL ? ENTREL_SENSE : "";
    }
    if (!record->senses || find_type_in_sense_field(reader, record) != RELATION_UNKNOWN)
        return "";
    /* Corrects the one misspelt sense in the published GDTB. */
    static const char MISSPELT_SENSE[] = "Cmparison.Concession";
    if (g_strcmp0(record->document, "GUM_textbook_grit") == 0 &&
        g_ascii_strncasecmp(record->senses, MISSPELT_SENSE, strlen(MISSPELT_SENSE)) == 0) {
        g_string_printf(reader->scratch, "Co%s", record->senses + 1);
        return reader->scratch->str;
    }
    bool is_present = *get_optional_field(record->senses) || sense_resolver_has_class(reader->sense_resolver, "NA");
    return is_present ? record->senses : "";
}

/* Returns a copy of `text` with normalised whitespace, which the corpus owns. */
static const char *store_normalised(CorpusReader *reader, const char *text)
{
    tokeniser_normalise_whitespace(g_string_truncate(reader->scratch, 0), text);
    return g_string_chunk_insert_len(reader->corpus->strings, reader->scratch->str, (gssize)reader->scratch->len);
}

/* Returns `fields`, normalised and separated by tabs. The corpus owns the result. */
static const char *store_extra_fields(CorpusReader *reader, StringList fields)
{
    g_autoptr(GString) joined = g_string_new("");
    for (size_t i = 0; fields && fields[i]; i++) {
        tokeniser_normalise_whitespace(g_string_truncate(reader->scratch, 0), fields[i]);
        g_string_append(g_string_append(joined, i ? "\t" : ""), reader->scratch->str);
    }
    return g_string_chunk_insert_const(reader->corpus->strings, joined->str);
}

static Status add_pair(CorpusReader *reader, const CorpusRecord *record, const char *senses, Split split, Error *err)
{
    StringList extra_columns = reader->options.extra_columns;
    if (extra_columns && !record->extra_fields)
        return INPUT_ERROR(err,
                           "%s: this format has no column \"%s\"; remove the option extra_columns, or use a pair table",
                           reader->file_name, extra_columns[0]);
    char default_id[24];
    g_snprintf(default_id, sizeof default_id, "%zu", reader->record_count);
    Pair pair = {
        .id = store_normalised(reader, record->id && *record->id ? record->id : default_id),
        .document = store_normalised(reader, get_optional_field(record->document)),
        .senses = g_string_chunk_insert_const(reader->corpus->strings, senses),
        .extra_fields = store_extra_fields(reader, record->extra_fields),
        .split = split,
        .file = reader->file_name,
        .line = record->line,
    };
    for (size_t side = 0; side < 2; side++) {
        pair.text[side] = store_normalised(reader, record->text[side]);
        pair.frames[side] = store_normalised(reader, get_optional_field(record->frames[side]));
        pair.sentences[side] = store_normalised(reader, get_optional_field(record->sentences[side]));
        const char *raw_text = store_normalised(reader, get_optional_field(record->raw_text[side]));
        pair.raw_text[side] = *raw_text ? raw_text : pair.text[side];
    }
    if (!*pair.text[0] || !*pair.text[1])
        return skip_record(reader, "an argument is empty", record);
    TRY(pair_check_size(&pair, err));
    reader->is_path_tokenised = record->is_tokenised;
    g_array_append_val(reader->pairs, pair);
    return STATUS_OK;
}

Status corpus_reader_add_record(CorpusReader *reader, const CorpusRecord *record, Error *err)
{
    RecordCounts *counts = &reader->path_counts;
    reader->record_count++;
    counts->total_count++;
    if (record->is_withdrawn)
        return skip_record(reader, "the annotation was withdrawn", nullptr);

    RelationType type;
    TRY(assign_type(reader, record, &type, err));
    if (type != RELATION_UNKNOWN && !reader->options.is_type_selected[type]) {
        char reason[32];
        g_snprintf(reason, sizeof reason, "the type is %s", relation_type_get_name(type));
        counts->unselected_type_count++;
        return skip_record(reader, reason, nullptr);
    }
    if (corpus_record_is_masked(record)) {
        counts->masked_count++;
        return skip_record(reader, "the text is masked", nullptr);
    }

    Split split;
    bool is_excluded;
    TRY(assign_split(reader, record, &split, &is_excluded, err));
    if (is_excluded && !reader->is_unlabelled)
        return skip_record(reader, "the document is in no split", nullptr);

    const char *labels = get_labels(reader, record, type);
    const char *senses = sense_resolver_resolve_labels(reader->sense_resolver, labels, !record->has_complete_senses,
                                                       reader->file_name, record->line);
    if (!*senses && !reader->is_unlabelled) {
        bool has_labels = labels[strspn(labels, "; ")];
        counts->unknown_sense_count += has_labels;
        return skip_record(reader, has_labels ? "the sense is unknown" : "there is no sense",
                           is_type_without_sense(type) ? nullptr : record);
    }
    return add_pair(reader, record, senses, split, err);
}

/* Parses the Penn Discourse Treebank: 2.0 as .pipe or CSV, and 3.0 as stand-off annotation of raw text. */
#include <string.h>

#include "core/io/table_reader.h"
#include "core/io/utf8.h"
#include "data/corpus/reader/corpus_files.h"
#include "data/corpus/reader/formats.h"
#include "data/corpus/reader/raw_text.h"

constexpr size_t SENSE_FIELD_COUNT = 4; /* two for each of two connectives */
constexpr int MAX_WSJ_FILE_NUMBER = 99;

/* The values of a PDTB 2.0 relation that are read, with the CSV column and the .pipe field index of each. */
enum {
    PDTB2_TYPE,
    PDTB2_SECTION,
    PDTB2_FILE_NUMBER,
    PDTB2_FIRST_SENSE,
    PDTB2_ARG1 = PDTB2_FIRST_SENSE + SENSE_FIELD_COUNT,
    PDTB2_ARG2,
    PDTB2_VALUE_COUNT,
};
static const char *const PDTB2_CSV_COLUMNS[PDTB2_VALUE_COUNT + 1] = {
    "Relation",       "Section",        "FileNumber",   "ConnHeadSemClass1", "ConnHeadSemClass2",
    "Conn2SemClass1", "Conn2SemClass2", "Arg1_RawText", "Arg2_RawText",      nullptr};
static const size_t PDTB2_PIPE_INDICES[PDTB2_VALUE_COUNT] = {0, 1, 2, 11, 12, 13, 14, 24, 34};

/* The field indices in a PDTB 3.0 line. */
enum { PDTB3_TYPE = 0, PDTB3_ARG1_SPANS = 14, PDTB3_ARG2_SPANS = 20, PDTB3_ADJUDICATION = 27 };
static const size_t PDTB3_SENSE_INDICES[SENSE_FIELD_COUNT] = {8, 9, 11, 12};

/* Joins the `senses` that are neither empty nor R's NA with ";". The caller frees the result with g_free. */
static char *join_senses(const char *const senses[static SENSE_FIELD_COUNT])
{
    GString *joined = g_string_new("");
    for (size_t i = 0; i < SENSE_FIELD_COUNT; i++)
        if (*senses[i] && strcmp(senses[i], "NA") != 0)
            g_string_append(g_string_append(joined, joined->len ? ";" : ""), senses[i]);
    return g_string_free(joined, false);
}

static Status require_type(const CorpusReader *reader, const CorpusRecord *record, Error *err)
{
    if (*record->type || record->is_withdrawn)
        return STATUS_OK;
    return INPUT_ERROR(err, "%s:%zu: the relation has no type; add one, such as Implicit", reader->file_name,
                       record->line);
}

static Status add_pdtb2_record(CorpusReader *reader, const char *const values[static PDTB2_VALUE_COUNT], size_t line,
                               Error *err)
{
    int section = string_parse_bounded_integer(values[PDTB2_SECTION], WSJ_SECTION_COUNT - 1);
    int file_number = string_parse_bounded_integer(values[PDTB2_FILE_NUMBER], MAX_WSJ_FILE_NUMBER);
    if (section < 0 || file_number < 0)
        return INPUT_ERROR(err,
                           "%s:%zu: section \"%.20s\", file \"%.20s\" is not a WSJ document; use a section from 0 to "
                           "%zu and a file number from 0 to %d",
                           reader->file_name, line, values[PDTB2_SECTION], values[PDTB2_FILE_NUMBER],
                           WSJ_SECTION_COUNT - 1, MAX_WSJ_FILE_NUMBER);
    g_autofree char *document = g_strdup_printf("wsj_%02d%02d", section, file_number);
    g_autofree char *senses = join_senses(values + PDTB2_FIRST_SENSE);
    CorpusRecord record = {.document = document,
                           .type = values[PDTB2_TYPE],
                           .senses = senses,
                           .text = {values[PDTB2_ARG1], values[PDTB2_ARG2]},
                           .line = line,
                           .is_from_treebank = true};
    TRY(require_type(reader, &record, err));
    return corpus_reader_add_record(reader, &record, err);
}

Status format_parse_pdtb2_csv(CorpusReader *reader, TextFile *file, Error *err)
{
    text_file_allow_latin1(file);
    g_autoptr(TableReader) table = nullptr;
    TRY(table_reader_open_file(file, PDTB2_CSV_COLUMNS, &table, err));
    size_t column_indices[PDTB2_VALUE_COUNT];
    for (size_t i = 0; i < PDTB2_VALUE_COUNT; i++)
        column_indices[i] = table_reader_find_column(table, PDTB2_CSV_COLUMNS[i]);
    for (bool has_row;;) {
        TRY(table_reader_read_row(table, &has_row, err));
        if (!has_row)
            return STATUS_OK;
        const char *values[PDTB2_VALUE_COUNT];
        for (size_t i = 0; i < PDTB2_VALUE_COUNT; i++)
            values[i] = table_reader_get_field(table, column_indices[i]);
        TRY(add_pdtb2_record(reader, values, table_reader_get_line_number(table), err));
    }
}

/* Sets `fields` to the trimmed fields of the next non-empty line, or empties it at the end of `file`. `field_count` is
   PDTB2_FIELD_COUNT or PDTB3_FIELD_COUNT. */
static Status read_fields(TextFile *file, size_t field_count, GPtrArray *fields, Error *err)
{
    g_ptr_array_set_size(fields, 0);
    char *line;
    do
        TRY(text_file_read_line(file, &line, err));
    while (line && !line[strspn(line, "| \t")]);
    if (!line)
        return STATUS_OK;
    utf8_split_fields(line, '|', fields);
    for (size_t i = 0; i < fields->len; i++)
        fields->pdata[i] = utf8_trim(fields->pdata[i]);
    /* In 2.0, a "|" in the text would silently shift Arg2. In 3.0, free text occurs only after the fields that are
     * read. */
    if (field_count == PDTB2_FIELD_COUNT ? fields->len != field_count : fields->len < field_count)
        return INPUT_ERROR(err, "%s:%zu: the line has %u fields, not %zu; restore it from the release",
                           text_file_get_name(file), text_file_get_line_number(file), fields->len, field_count);
    return STATUS_OK;
}

Status format_parse_pdtb2_pipe(CorpusReader *reader, TextFile *file, Error *err)
{
    text_file_allow_latin1(file);
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (;;) {
        TRY(read_fields(file, PDTB2_FIELD_COUNT, fields, err));
        if (fields->len == 0)
            return STATUS_OK;
        const char *values[PDTB2_VALUE_COUNT];
        for (size_t i = 0; i < PDTB2_VALUE_COUNT; i++)
            values[i] = fields->pdata[PDTB2_PIPE_INDICES[i]];
        TRY(add_pdtb2_record(reader, values, text_file_get_line_number(file), err));
    }
}

typedef struct AnnotationLine {
    GStrv fields;
    size_t line_number;
} AnnotationLine;

static void clear_annotation_line(void *line)
{
    g_strfreev(((AnnotationLine *)line)->fields);
}

static bool is_withdrawn(const char *const *fields)
{
    return g_ascii_strcasecmp(fields[PDTB3_ADJUDICATION], "Rejected") == 0;
}

/* Appends each line of `file` to `lines` (AnnotationLine), and the spans of its arguments to `spans`. */
static Status read_annotation_lines(TextFile *file, GArray *lines, GString *spans, Error *err)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_null_terminated(0, nullptr, true);
    for (;;) {
        TRY(read_fields(file, PDTB3_FIELD_COUNT, fields, err));
        if (fields->len == 0)
            return STATUS_OK;
        AnnotationLine line = {g_strdupv((char **)fields->pdata), text_file_get_line_number(file)};
        g_array_append_val(lines, line);
        if (!is_withdrawn((StringList)line.fields))
            g_string_append_printf(spans, "%s;%s;", line.fields[PDTB3_ARG1_SPANS], line.fields[PDTB3_ARG2_SPANS]);
    }
}

static Status add_pdtb3_record(CorpusReader *reader, const char *const *fields, const char *document,
                               const RawText *raw_text, size_t line, Error *err)
{
    const char *sense_fields[SENSE_FIELD_COUNT];
    for (size_t i = 0; i < SENSE_FIELD_COUNT; i++)
        sense_fields[i] = fields[PDTB3_SENSE_INDICES[i]];
    g_autofree char *senses = join_senses(sense_fields);
    CorpusRecord record = {.document = document,
                           .type = fields[PDTB3_TYPE],
                           .senses = senses,
                           .line = line,
                           .is_withdrawn = is_withdrawn(fields),
                           .is_from_treebank = true};
    TRY(require_type(reader, &record, err));
    g_autoptr(GString) first_text = g_string_new(""), second_text = g_string_new("");
    if (!record.is_withdrawn &&
        (raw_text_extract_spans(raw_text, fields[PDTB3_ARG1_SPANS], first_text, err) != STATUS_OK ||
         raw_text_extract_spans(raw_text, fields[PDTB3_ARG2_SPANS], second_text, err) != STATUS_OK)) {
        error_add_prefix(err, "%s:%zu: ", reader->file_name, line);
        return STATUS_BAD_INPUT;
    }
    record.text[0] = first_text->str;
    record.text[1] = second_text->str;
    return corpus_reader_add_record(reader, &record, err);
}

Status format_parse_pdtb3_gold(CorpusReader *reader, TextFile *file, Error *err)
{
    text_file_allow_latin1(file);
    g_autofree char *raw_path = corpus_files_find_raw_text(text_file_get_name(file));
    if (!raw_path)
        return INPUT_ERROR(err,
                           "%s: the raw text of this PDTB 3.0 annotation was not found; store the annotation as "
                           "gold/NN/DOC and the text as raw/NN/DOC, in the same directory",
                           reader->file_name);
    g_autoptr(RawText) raw_text = nullptr;
    TRY(raw_text_read(raw_path, &raw_text, err));
    g_autofree char *base_name = g_path_get_basename(raw_path), *document = g_utf8_make_valid(base_name, -1);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(AnnotationLine));
    g_array_set_clear_func(lines, clear_annotation_line);
    g_autoptr(GString) spans = g_string_new("");
    TRY(read_annotation_lines(file, lines, spans, err));
    TRY(raw_text_align_offsets(raw_text, spans->str, reader->file_name, err));
    for (size_t i = 0; i < lines->len; i++) {
        AnnotationLine line = g_array_index(lines, AnnotationLine, i);
        TRY(add_pdtb3_record(reader, (StringList)line.fields, document, raw_text, line.line_number, err));
    }
    return STATUS_OK;
}

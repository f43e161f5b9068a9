#include "data/corpus/reader/format_detection.h"

#include <string.h>

#include "core/io/table_reader.h"
#include "core/io/utf8.h"
#include "data/corpus/reader/corpus_files.h"
#include "data/corpus/reader/formats.h"

constexpr size_t FORMAT_PROBE_BYTES = 1 << 16;
/* In the GUM repository, GDTB's gold/00/DOC is this many levels below splits.md. */
constexpr size_t MAX_SPLIT_LIST_DISTANCE = 6;

/* PDTB files have no header. Returns the number of fields in `line`, or 0 if the first is not a relation type. */
static size_t count_pdtb_fields(const char *line)
{
    g_autofree char *first_field = g_strndup(line, strcspn(line, "|\r\n"));
    if (relation_type_parse(g_strstrip(first_field)) == RELATION_UNKNOWN)
        return 0;
    size_t field_count = 1;
    for (; *line && *line != '\n' && *line != '\r'; line++)
        field_count += *line == '|';
    return field_count;
}

/* `bytes` is the start of a file. Returns nullptr if it matches no format. */
static FormatParser *find_parser_by_content(const char *bytes)
{
    const char *first_line = bytes + strspn(bytes, " \t\r\n");
    if (first_line[strspn(first_line, "[ \t\r\n")] == '{')
        return format_parse_json;
    size_t field_count = count_pdtb_fields(first_line);
    if (field_count >= PDTB3_FIELD_COUNT / 2) /* the nearer count, so that its parser reports a malformed line */
        return field_count > (PDTB2_FIELD_COUNT + PDTB3_FIELD_COUNT) / 2 ? format_parse_pdtb2_pipe
                                                                         : format_parse_pdtb3_gold;
    if (table_has_header(bytes, PAIR_TABLE_COLUMNS))
        return format_parse_pair_table;
    if (table_has_header(bytes, RELS_COLUMNS))
        return format_parse_rels;
    return table_has_header(bytes, STRING_LIST("ConnHeadSemClass1")) ? format_parse_pdtb2_csv : nullptr;
}

/* For a file whose contents match no format: the most probable parser reports the specific error. */
static FormatParser *get_parser_by_extension(const char *path)
{
    if (g_str_has_suffix(path, ".json") || g_str_has_suffix(path, ".jsonl"))
        return format_parse_json;
    if (g_str_has_suffix(path, ".rels"))
        return format_parse_rels;
    return g_str_has_suffix(path, ".pipe") ? format_parse_pdtb2_pipe : format_parse_pair_table;
}

static Status detect_parser(TextFile *file, FormatParser **parser, Error *err)
{
    const char *bytes;
    size_t size;
    TRY(text_file_peek_bytes(file, FORMAT_PROBE_BYTES, &bytes, &size, err));
    *parser = find_parser_by_content(bytes);
    if (*parser)
        return STATUS_OK;
    if (strstr(bytes, "____Arg1____"))
        return INPUT_ERROR(err, "%s: %s", text_file_get_name(file), LDC_FORMAT_MESSAGE);
    *parser = get_parser_by_extension(text_file_get_name(file));
    return STATUS_OK;
}

/* Parses GUM's splits.md, which has a heading such as "## dev" for each split and a line "* DOC" for each document. */
static Status parse_split_list(CorpusReader *reader, const char *path, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    Split split = SPLIT_NONE;
    for (char *line;;) {
        TRY(text_file_read_line(file, &line, err));
        if (!line)
            return STATUS_OK;
        line = utf8_trim(line);
        if (*line == '#')
            split = split_parse_name(line + strspn(line, "# "));
        else if (*line == '*' || *line == '-')
            g_hash_table_insert(reader->document_splits, g_strdup(utf8_trim(line + 1)), GSIZE_TO_POINTER(split + 1U));
    }
}

/* Parses the nearest splits.md in `path` or its ancestors, if there is one and `parser` is for a format of GDTB. */
static Status load_split_list(CorpusReader *reader, const char *path, FormatParser *parser, Error *err)
{
    if (parser != format_parse_rels && parser != format_parse_pdtb3_gold)
        return STATUS_OK;
    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    g_autoptr(GString) directory = g_string_new(absolute_path);
    for (size_t distance = 0; distance <= MAX_SPLIT_LIST_DISTANCE && directory->len > 0; distance++) {
        g_autofree char *list_path = g_build_filename(directory->str, "splits.md", nullptr);
        if (g_file_test(list_path, G_FILE_TEST_IS_REGULAR))
            return parse_split_list(reader, list_path, err);
        g_string_truncate(directory, (size_t)(strrchr(directory->str, '/') - directory->str));
    }
    return STATUS_OK;
}

/* If `parser` is nullptr, it is detected from the file. `is_in_directory` is false for a path that the user specified.
 */
static Status parse_file(CorpusReader *reader, const char *path, FormatParser *parser, bool is_in_directory, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    if (!parser)
        TRY(detect_parser(file, &parser, err));
    reader->file_name = g_string_chunk_insert(reader->corpus->strings, text_file_get_name(file));
    if (!is_in_directory)
        TRY(load_split_list(reader, path, parser, err));
    /* The name of a single pair table does not imply its split. */
    bool has_split_in_name = parser == format_parse_rels || parser == format_parse_json ||
                             (is_in_directory && parser == format_parse_pair_table);
    reader->file_split = has_split_in_name ? corpus_files_get_split(path) : SPLIT_NONE;
    return parser(reader, file, err);
}

/* Returns whether a file in an annotation directory is something else, such as the annotator's adjudication_groups.xml.
 */
static bool is_unrelated_file(const char *path)
{
    g_autofree char *raw_path = corpus_files_find_raw_text(path);
    g_autoptr(GMappedFile) file = raw_path ? nullptr : g_mapped_file_new(path, false, nullptr);
    if (!file)
        return false;
    size_t size = MIN(g_mapped_file_get_length(file), FORMAT_PROBE_BYTES);
    return !size || !memmem(g_mapped_file_get_contents(file), size, "|||", strlen("|||"));
}

Status format_detect_and_parse(CorpusReader *reader, const char *path, Error *err)
{
    static FormatParser *const PARSERS[] = {
        [CORPUS_FILE_RELS] = format_parse_rels,
        [CORPUS_FILE_PDTB3_GOLD] = format_parse_pdtb3_gold,
        [CORPUS_FILE_PDTB2_PIPE] = format_parse_pdtb2_pipe,
        [CORPUS_FILE_CONLL] = format_parse_json,
        [CORPUS_FILE_TABLE] = nullptr,
    };
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return parse_file(reader, path, nullptr, false, err);
    g_auto(CorpusFiles) files = {};
    TRY(corpus_files_find(path, &files, err));
    TRY(load_split_list(reader, path, PARSERS[files.kind], err));
    for (size_t i = 0; i < files.paths->len; i++) {
        const char *file_path = files.paths->pdata[i];
        if (files.kind == CORPUS_FILE_PDTB3_GOLD && is_unrelated_file(file_path))
            log_notice("%s: ignoring this file, which has no annotation and no raw text", file_path);
        else
            TRY(parse_file(reader, file_path, PARSERS[files.kind], true, err));
    }
    return STATUS_OK;
}

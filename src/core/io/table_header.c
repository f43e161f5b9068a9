#include "core/io/table_header.h"

#include <string.h>

#include "core/io/field_parser.h"
#include "core/io/table_reader.h"
#include "core/io/utf8.h"

/* The space is for R's write.table and numpy.savetxt, so it is tried only in their headers. */
static const char SEPARATORS[] = "\t,;| ";
static const char NUMPY_COMMENT[] = "# ";
constexpr size_t ROW_PROBE_BYTES = 4096;

/* The result of parsing a line as the header, with one separator. */
typedef struct HeaderMatch {
    char separator;
    size_t matched_column_count, field_count;
    const char *missing_column; /* the first required column that is absent, or nullptr */
} HeaderMatch;

/* Returns `name` in lower case, without spaces and underscores. The caller frees it with g_free. */
static char *normalise_column_name(const char *name)
{
    char *normalised = g_ascii_strdown(name, -1), *end = normalised;
    for (const char *c = normalised; *c; c++)
        if (*c != ' ' && *c != '_')
            *end++ = *c;
    *end = '\0';
    return normalised;
}

static bool has_column(const GPtrArray *fields, const char *name)
{
    g_autofree char *expected = normalise_column_name(name);
    for (size_t i = 0; i < fields->len; i++) {
        g_autofree char *actual = normalise_column_name(fields->pdata[i]);
        if (strcmp(actual, expected) == 0)
            return true;
    }
    return false;
}

static bool is_better_match(HeaderMatch a, HeaderMatch b)
{
    if (a.matched_column_count != b.matched_column_count)
        return a.matched_column_count > b.matched_column_count;
    return a.field_count > b.field_count;
}

/* numpy.savetxt writes its header as a comment, above rows of numbers. `next_bytes` follow the line. */
static bool is_numpy_header(const char *line, const char *next_bytes)
{
    size_t row_length = strcspn(next_bytes, "\r\n");
    return g_str_has_prefix(line, NUMPY_COMMENT) && row_length > 0 &&
           strspn(next_bytes, "0123456789.e+-,; \t") == row_length;
}

/* Returns the best match of `line` over all separators. */
static HeaderMatch match_line(FieldParser *parser, const char *line, bool is_numpy, const char *const *required_columns)
{
    HeaderMatch best = {.missing_column = required_columns[0]};
    for (const char *separator = SEPARATORS; *separator; separator++) {
        if ((*separator == ' ' && *line != '"' && !is_numpy) ||
            field_parser_parse_line(parser, line, *separator, QUOTE_STYLE_LENIENT) != PARSE_COMPLETE)
            continue;
        HeaderMatch match = {.separator = *separator, .field_count = parser->fields->len};
        for (const char *const *name = required_columns; *name; name++) {
            if (has_column(parser->fields, *name))
                match.matched_column_count++;
            else if (!match.missing_column)
                match.missing_column = *name;
        }
        if (is_better_match(match, best))
            best = match;
    }
    return best;
}

bool table_has_header(const char *text, const char *const *required_columns)
{
    g_autoptr(FieldParser) parser = field_parser_new();
    for (size_t i = 0; i <= TABLE_MAX_PREAMBLE_LINE_COUNT; i++) {
        g_autofree char *line = utf8_copy_next_line(&text);
        bool is_numpy = line && is_numpy_header(line, text);
        if (line && !match_line(parser, line + (is_numpy ? strlen(NUMPY_COMMENT) : 0), is_numpy, required_columns)
                         .missing_column)
            return true;
    }
    return false;
}

static Status index_columns(TableHeader *header, const GPtrArray *fields, const char *file_name, Error *err)
{
    header->column_count = fields->len;
    header->column_names = g_new0(char *, fields->len + 1);
    header->column_indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < fields->len; i++) {
        const char *name = header->column_names[i] = g_strdup(fields->pdata[i]);
        if (!*name)
            continue;
        header->named_column_count = i + 1;
        if (!g_hash_table_insert(header->column_indices, normalise_column_name(name), GSIZE_TO_POINTER(i + 1)))
            return INPUT_ERROR(err, "%s:%zu: two columns are named \"%.80s\"; rename or remove one", file_name,
                               header->line_number, name);
    }
    return STATUS_OK;
}

Status table_header_read(TableHeader *header, TextFile *file, const char *const *required_columns, Error *err)
{
    const char *file_name = text_file_get_name(file);
    g_autoptr(FieldParser) parser = field_parser_new();
    HeaderMatch best = {.missing_column = required_columns[0]};
    size_t best_line_number = 1, byte_count = 0;
    while (text_file_get_line_number(file) <= TABLE_MAX_PREAMBLE_LINE_COUNT) {
        char *line;
        TRY(text_file_read_line(file, &line, err));
        if (!line)
            break;
        size_t line_number = text_file_get_line_number(file);
        byte_count += strlen(line);
        if (byte_count > TABLE_MAX_HEADER_BYTES) {
            if (best.matched_column_count > 0)
                break;
            return INPUT_ERROR(err,
                               "%s:%zu: no header with a column \"%s\" ends within the limit of %zu KiB; check that "
                               "this is the correct file",
                               file_name, line_number, required_columns[0], TABLE_MAX_HEADER_BYTES >> 10);
        }
        g_autofree char *line_copy = g_strdup(line); /* the lookahead invalidates `line` */
        const char *next_bytes = "";
        size_t next_size;
        if (g_str_has_prefix(line, NUMPY_COMMENT))
            TRY(text_file_peek_bytes(file, ROW_PROBE_BYTES, &next_bytes, &next_size, err));
        bool is_numpy = is_numpy_header(line_copy, next_bytes);
        line = line_copy + (is_numpy ? strlen(NUMPY_COMMENT) : 0);
        HeaderMatch match = match_line(parser, line, is_numpy, required_columns);
        if (!match.missing_column) {
            *header = (TableHeader){
                .separator = match.separator, .has_quotes = strchr(line, '"'), .line_number = line_number};
            field_parser_parse_line(parser, line, match.separator, QUOTE_STYLE_LENIENT);
            return index_columns(header, parser->fields, file_name, err);
        }
        if (match.matched_column_count > best.matched_column_count) {
            best = match;
            best_line_number = line_number;
        }
    }
    g_autofree char *column_list = g_strjoinv(", ", (char **)required_columns);
    if (text_file_get_line_number(file) == 0)
        return INPUT_ERROR(err, "%s: the file is empty; add a header with the columns %s", file_name, column_list);
    return INPUT_ERROR(err, "%s:%zu: no column \"%s\"; add a header with the columns %s, separated by tabs or commas",
                       file_name, best_line_number, best.missing_column, column_list);
}

void table_header_clear(TableHeader *header)
{
    g_strfreev(header->column_names);
    g_clear_pointer(&header->column_indices, g_hash_table_unref);
}

size_t table_header_find_column(const TableHeader *header, const char *name)
{
    g_autofree char *key = normalise_column_name(name);
    size_t index_plus_one = GPOINTER_TO_SIZE(g_hash_table_lookup(header->column_indices, key));
    return index_plus_one ? index_plus_one - 1 : TABLE_NO_COLUMN;
}

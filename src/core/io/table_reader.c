#include "core/io/table_reader.h"

#include <string.h>

#include "core/base/string_util.h"
#include "core/io/field_parser.h"
#include "core/io/table_header.h"
#include "core/io/utf8.h"

/* The lookahead, after the first line with a quote, that determines whether quotes are literal characters. */
constexpr size_t QUOTE_PROBE_BYTES = 1 << 20;

struct TableReader {
    TextFile *file;
    TextFile *owned_file; /* `file`, if the reader opened it */
    TableHeader header;
    FieldParser *parser; /* contains the fields of the current row */
    QuoteStyle quote_style;
    bool is_quote_style_known;
    size_t row_count, line_number;
    size_t first_field_index; /* 1 if each row starts with a row name, which has no column in the header; otherwise 0 */
};

Status table_reader_open_file(TextFile *file, const char *const *required_columns, TableReader **reader, Error *err)
{
    g_autoptr(TableReader) new_reader = g_new(TableReader, 1);
    *new_reader = (TableReader){.file = file, .parser = field_parser_new(), .quote_style = QUOTE_STYLE_DOUBLED};
    TRY(table_header_read(&new_reader->header, file, required_columns, err));
    new_reader->is_quote_style_known = new_reader->header.has_quotes;
    new_reader->line_number = new_reader->header.line_number;
    *reader = g_steal_pointer(&new_reader);
    return STATUS_OK;
}

Status table_reader_open(const char *path, const char *const *required_columns, TableReader **reader, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    TRY(table_reader_open_file(file, required_columns, reader, err));
    (*reader)->owned_file = g_steal_pointer(&file);
    return STATUS_OK;
}

void table_reader_free(TableReader *reader)
{
    if (!reader)
        return;
    text_file_free(reader->owned_file);
    field_parser_free(reader->parser);
    table_header_clear(&reader->header);
    g_free(reader);
}

static ParseStatus parse_line(TableReader *reader, const char *line, QuoteStyle quote_style)
{
    return field_parser_parse_line(reader->parser, line, reader->header.separator, quote_style);
}

static bool are_fields_empty(const GPtrArray *fields, size_t start_index)
{
    for (size_t i = start_index; i < fields->len; i++)
        if (*(const char *)fields->pdata[i])
            return false;
    return true;
}

/* A row may have empty fields after the last column, and may omit the unnamed columns at the end. */
static bool has_valid_field_count(const TableReader *reader)
{
    const GPtrArray *fields = reader->parser->fields;
    return are_fields_empty(fields, reader->first_field_index + reader->header.column_count) &&
           fields->len >= reader->first_field_index + reader->header.named_column_count;
}

/* R's write.table writes row names without a header field. In an unquoted table only an integer is accepted as one,
   which distinguishes it from a field that contains the separator. */
static bool has_row_name(const TableReader *reader)
{
    const GPtrArray *fields = reader->parser->fields;
    const char *first_field = fields->pdata[0];
    bool is_integer = *first_field && !first_field[strspn(first_field, "0123456789")];
    return fields->len == reader->header.column_count + 1 && *reader->header.column_names[0] &&
           (reader->header.has_quotes || is_integer);
}

/* Parses `line` in `quote_style`, and returns whether it is a complete row that matches the header. Before the first
   row is read, it is unknown whether rows have names. */
static bool try_parse_row(TableReader *reader, const char *line, QuoteStyle quote_style)
{
    return parse_line(reader, line, quote_style) == PARSE_COMPLETE &&
           (has_valid_field_count(reader) || (reader->row_count == 0 && has_row_name(reader)));
}

/* Returns 1 if `line` indicates that quotes delimit fields, -1 if it indicates that they are literal, and 0 if it has
   no quotes. */
static int score_quote_usage(TableReader *reader, const char *line)
{
    if (!strchr(line, '"'))
        return 0;
    if (!try_parse_row(reader, line, QUOTE_STYLE_NONE))
        return 1;
    size_t unquoted_field_count = reader->parser->fields->len;
    if (!try_parse_row(reader, line, QUOTE_STYLE_DOUBLED))
        return -1;
    /* Tokenised text has spaces around its quotes, " like this ", and a writer that quoted it would double them. */
    bool has_quote_tokens = strstr(line, "\" ") && strstr(line, " \"") && !strstr(line, "\"\"");
    return has_quote_tokens && unquoted_field_count == reader->parser->fields->len ? -1 : 1;
}

/* A header without quotes does not determine whether rows are quoted, so the majority of `line` and the following
   lines with quotes decides. */
static Status detect_quote_style(TableReader *reader, const char *line, Error *err)
{
    const char *bytes;
    size_t size;
    TRY(text_file_peek_bytes(reader->file, QUOTE_PROBE_BYTES, &bytes, &size, err));
    g_autofree char *sample = g_strndup(bytes, MIN(size, QUOTE_PROBE_BYTES));
    int score = score_quote_usage(reader, line);
    for (const char *cursor = sample; *cursor;) {
        g_autofree char *next_line = utf8_copy_next_line(&cursor);
        bool may_be_truncated = !*cursor && size >= QUOTE_PROBE_BYTES;
        if (next_line && !may_be_truncated)
            score += score_quote_usage(reader, next_line);
    }
    reader->quote_style = score < 0 ? QUOTE_STYLE_NONE : QUOTE_STYLE_DOUBLED;
    reader->is_quote_style_known = true;
    return STATUS_OK;
}

/* R's write.table also quotes the header. With any other writer, a backslash before a doubled quote is literal. */
static bool has_escaped_quotes(TableReader *reader, const char *line)
{
    if (!reader->header.has_quotes || !strstr(line, "\\\"") || try_parse_row(reader, line, QUOTE_STYLE_DOUBLED))
        return false;
    return try_parse_row(reader, line, QUOTE_STYLE_ESCAPED) ||
           (parse_line(reader, line, QUOTE_STYLE_DOUBLED) == PARSE_MALFORMED &&
            parse_line(reader, line, QUOTE_STYLE_ESCAPED) == PARSE_INCOMPLETE);
}

/* Parses the record that starts with `line`, reading more lines while a quoted field is open. */
static Status parse_record(TableReader *reader, const char *line, Error *err)
{
    g_autofree char *line_copy = nullptr; /* the lookahead invalidates `line` */
    if (!reader->is_quote_style_known && strchr(line, '"')) {
        line = line_copy = g_strdup(line);
        TRY(detect_quote_style(reader, line, err));
    }
    if (reader->quote_style == QUOTE_STYLE_DOUBLED && has_escaped_quotes(reader, line))
        reader->quote_style = QUOTE_STYLE_ESCAPED;

    ParseStatus status = parse_line(reader, line, reader->quote_style);
    if (status == PARSE_MALFORMED && try_parse_row(reader, line, QUOTE_STYLE_LENIENT))
        return STATUS_OK;
    for (size_t byte_count = 0; status == PARSE_INCOMPLETE && byte_count <= TEXT_FILE_MAX_LINE_BYTES;) {
        char *next_line;
        TRY(text_file_read_line(reader->file, &next_line, err));
        if (!next_line)
            break;
        byte_count += strlen(next_line) + 1;
        status = field_parser_continue_record(reader->parser, next_line);
    }
    if (status != PARSE_COMPLETE)
        return INPUT_ERROR(err,
                           "%s:%zu: the row has an unclosed quote, or a quote inside a field; quote the entire field "
                           "and double the quotes within it",
                           table_reader_get_file_name(reader), reader->line_number);
    return STATUS_OK;
}

static bool is_repeated_header(const TableReader *reader)
{
    const GPtrArray *fields = reader->parser->fields;
    for (size_t i = 0; i < reader->header.named_column_count; i++)
        if (i >= fields->len || strcmp(fields->pdata[i], reader->header.column_names[i]) != 0)
            return false;
    return true;
}

Status table_reader_read_row_unchecked(TableReader *reader, bool *has_row, Error *err)
{
    bool has_trailing_separator; /* computed only for the first row */
    do {
        char *line;
        TRY(text_file_read_line(reader->file, &line, err));
        *has_row = line;
        if (!line)
            return STATUS_OK;
        reader->line_number = text_file_get_line_number(reader->file);
        has_trailing_separator = reader->row_count == 0 && *line && line[strlen(line) - 1] == reader->header.separator;
        TRY(parse_record(reader, line, err));
    } while (are_fields_empty(reader->parser->fields, 0) || is_repeated_header(reader));

    if (reader->row_count++ == 0)
        reader->first_field_index = !has_trailing_separator && has_row_name(reader);
    return STATUS_OK;
}

Status table_reader_check_field_count(const TableReader *reader, Error *err)
{
    if (has_valid_field_count(reader))
        return STATUS_OK;
    size_t field_count = reader->parser->fields->len - reader->first_field_index;
    size_t column_count = reader->header.column_count;
    return INPUT_ERROR(err, "%s:%zu: the row has %zu field%s but the header has %zu; %s",
                       table_reader_get_file_name(reader), reader->line_number, field_count,
                       string_get_plural_suffix(field_count), column_count,
                       field_count < column_count ? "add the missing fields, or remove the row"
                                                  : "quote each field that contains the separator");
}

Status table_reader_read_row(TableReader *reader, bool *has_row, Error *err)
{
    TRY(table_reader_read_row_unchecked(reader, has_row, err));
    return *has_row ? table_reader_check_field_count(reader, err) : STATUS_OK;
}

size_t table_reader_find_column(const TableReader *reader, const char *name)
{
    return table_header_find_column(&reader->header, name);
}

const char *const *table_reader_get_column_names(const TableReader *reader)
{
    return (const char *const *)reader->header.column_names;
}

const char *table_reader_get_field(const TableReader *reader, size_t column_index)
{
    const GPtrArray *fields = reader->parser->fields;
    size_t field_count = fields->len - reader->first_field_index;
    return column_index < field_count ? fields->pdata[reader->first_field_index + column_index] : "";
}

const char *table_reader_get_file_name(const TableReader *reader)
{
    return text_file_get_name(reader->file);
}

size_t table_reader_get_line_number(const TableReader *reader)
{
    return reader->line_number;
}

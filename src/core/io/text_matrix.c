#include "core/io/text_matrix.h"

#include <string.h>

#include "core/io/field_parser.h"
#include "core/io/text_file.h"
#include "core/io/utf8.h"

constexpr size_t NO_COLUMN = SIZE_MAX;

typedef struct MatrixReader {
    TextFile *file;
    FieldParser *parser; /* contains the fields of the current line */
    char separator;      /* '\0' before the first line */
    bool has_trailing_separator;
    char *comment;           /* the last comment line, without its marker, or nullptr */
    GStrv column_names;      /* nullptr if there is no header */
    size_t field_count;      /* of each row */
    size_t name_field_count; /* the leading fields of a row that are its index or name */
    size_t id_index;         /* of the named id column among the fields of a row, or NO_COLUMN */
    GArray *values;          /* of float */
    GPtrArray *row_ids;
} MatrixReader;

static void matrix_reader_clear(MatrixReader *reader)
{
    text_file_free(reader->file);
    field_parser_free(reader->parser);
    g_free(reader->comment);
    g_strfreev(reader->column_names);
    g_array_unref(reader->values);
    g_ptr_array_unref(reader->row_ids);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MatrixReader, matrix_reader_clear)

#define LINE_ERROR(reader, err, format, ...)                                                                           \
    INPUT_ERROR(err, "%s:%zu: " format, text_file_get_name((reader)->file),                                            \
                text_file_get_line_number((reader)->file) __VA_OPT__(, ) __VA_ARGS__)

static const char *get_field(const MatrixReader *reader, size_t field_index)
{
    return reader->parser->fields->pdata[field_index];
}

/* Accepts booleans, and a decimal comma in a table that is separated by semicolons. */
static bool parse_number(const MatrixReader *reader, const char *field, double *number)
{
    if (g_ascii_strcasecmp(field, "true") == 0 || g_ascii_strcasecmp(field, "false") == 0) {
        *number = g_ascii_tolower(*field) == 't';
        return true;
    }
    g_autofree char *with_point = reader->separator == ';' ? g_strdelimit(g_strdup(field), ",", '.') : nullptr;
    char *end;
    *number = g_ascii_strtod(with_point ? with_point : field, &end);
    return *field && !*end;
}

static bool is_integer_text(const char *text, size_t integer)
{
    char expected[24];
    g_snprintf(expected, sizeof expected, "%zu", integer);
    return strcmp(text, expected) == 0;
}

/* Returns whether the `count` strings are consecutive integers from `start`. */
static bool is_sequence(void *const *strings, size_t count, size_t start)
{
    for (size_t i = 0; i < count; i++)
        if (!is_integer_text(strings[i], start + i))
            return false;
    return true;
}

static bool split_line(MatrixReader *reader, char *line)
{
    if (reader->separator == ' ')
        line = utf8_trim(line);
    size_t length = strlen(line);
    if (reader->has_trailing_separator && line[length - 1] == reader->separator)
        line[length - 1] = '\0';
    return field_parser_parse_line(reader->parser, line, reader->separator, QUOTE_STYLE_ESCAPED) == PARSE_COMPLETE ||
           field_parser_parse_line(reader->parser, line, reader->separator, QUOTE_STYLE_DOUBLED) == PARSE_COMPLETE;
}

static void detect_separator(MatrixReader *reader, const char *first_line)
{
    const char *separator = "\t;, ";
    while (*separator != ' ' && !strchr(first_line, *separator))
        separator++;
    reader->separator = *separator;
    /* Only a header shows that the last field is not a missing value. */
    reader->has_trailing_separator = *separator != ' ' && g_str_has_suffix(first_line, ((char[]){*separator, '\0'})) &&
                                     first_line[strspn(first_line, "0123456789.eE+-,; \t")];
}

/* Splits the next line that has a value into fields, or sets `*has_line` to false. */
static Status read_fields(MatrixReader *reader, bool *has_line, Error *err)
{
    for (char *line;;) {
        TRY(text_file_read_line(reader->file, &line, err));
        *has_line = line;
        if (!line)
            return STATUS_OK;
        if (!reader->separator && *line == '#') {
            g_free(reader->comment);
            reader->comment = g_strdup(line + 1);
        } else if (line[strspn(line, " \t,;")]) {
            if (!reader->separator)
                detect_separator(reader, line);
            return split_line(reader, line) ? STATUS_OK
                                            : LINE_ERROR(reader, err, "the row has an unclosed quote; close it");
        }
    }
}

/* The first field may be a row name. Without column names, pandas numbers the columns from 0. */
static bool is_header(const MatrixReader *reader)
{
    const GPtrArray *fields = reader->parser->fields;
    double number;
    for (size_t i = fields->len > 1; i < fields->len; i++)
        if (!parse_number(reader, get_field(reader, i), &number))
            return true;
    bool starts_with_name = !parse_number(reader, get_field(reader, 0), &number);
    return fields->len > 1 &&
           (!*get_field(reader, 0) || is_sequence(fields->pdata + starts_with_name, fields->len - starts_with_name, 0));
}

static void store_header(MatrixReader *reader)
{
    reader->column_names = g_new0(char *, reader->parser->fields->len + 1);
    for (size_t i = 0; i < reader->parser->fields->len; i++)
        reader->column_names[i] = g_strdup(get_field(reader, i));
}

/* numpy.savetxt writes its header as a comment. The current line is the first row. */
static void store_comment_as_header(MatrixReader *reader)
{
    g_auto(GStrv) names = g_strsplit(g_strstrip(reader->comment), (char[]){reader->separator, '\0'}, -1);
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    if (g_strv_length(names) == reader->parser->fields->len)
        reader->column_names = g_steal_pointer(&names);
}

/* Determines the role of each field from the header and the current line, which is the first row. */
static Status assign_columns(MatrixReader *reader, ColumnNamePredicate *is_id_name, Error *err)
{
    size_t name_count = string_list_get_count((StringList)reader->column_names),
           field_count = reader->parser->fields->len;
    double number;
    /* R's write.table has no header field for the row names. */
    size_t unnamed_count = name_count && field_count == name_count + 1;
    reader->field_count = name_count ? name_count + unnamed_count : field_count;
    reader->name_field_count = name_count ? unnamed_count : !parse_number(reader, get_field(reader, 0), &number);
    for (size_t i = 0; i < name_count; i++) {
        const char *name = reader->column_names[i];
        if (is_id_name(name) && reader->id_index == NO_COLUMN)
            reader->id_index = unnamed_count + i;
        else if (reader->name_field_count == unnamed_count + i &&
                 (!*name || g_str_has_prefix(name, "Unnamed: ") || strcmp(name, "index") == 0))
            reader->name_field_count++;
        else if (g_regex_match_simple("^(label|sense|target|class)s?$", name, G_REGEX_CASELESS, 0))
            return INPUT_ERROR(err, "%s: the column \"%s\" would leak the labels into the model; remove or rename it",
                               text_file_get_name(reader->file), name);
    }
    return STATUS_OK;
}

static Status append_row(MatrixReader *reader, Error *err)
{
    if (reader->parser->fields->len != reader->field_count)
        return LINE_ERROR(reader, err, "the row has %u fields instead of %zu; give every row the same columns",
                          reader->parser->fields->len, reader->field_count);
    if (reader->values->len + reader->field_count >= G_MAXINT)
        return LINE_ERROR(reader, err, "the matrix exceeds the limit of %d values in a text file; use a binary format",
                          G_MAXINT);
    for (size_t i = reader->name_field_count; i < reader->field_count; i++) {
        double number;
        if (i == reader->id_index)
            continue;
        if (!parse_number(reader, get_field(reader, i), &number))
            return LINE_ERROR(reader, err, "\"%.80s\" in column %zu is not a number; replace it, or remove the column",
                              get_field(reader, i), i + 1);
        g_array_append_vals(reader->values, &(float){(float)number}, 1);
    }
    size_t id_index =
        reader->id_index == NO_COLUMN && reader->name_field_count ? reader->name_field_count - 1 : reader->id_index;
    g_ptr_array_add(reader->row_ids, g_strdup(id_index == NO_COLUMN ? "" : get_field(reader, id_index)));
    return STATUS_OK;
}

static Status fill_table(const MatrixReader *reader, NumberTable *table, Error *err)
{
    const GPtrArray *ids = reader->row_ids;
    uint64_t shape[] = {ids->len, reader->values->len / MAX(ids->len, 1)};
    TRY(number_table_allocate(table, text_file_get_name(reader->file), shape, G_N_ELEMENTS(shape), err));
    memcpy(table->values, reader->values->data, reader->values->len * sizeof(float));
    if (reader->id_index != NO_COLUMN || reader->name_field_count)
        table->row_ids = g_strdupv((char **)ids->pdata);
    table->has_default_row_ids =
        reader->id_index == NO_COLUMN && (is_sequence(ids->pdata, ids->len, 0) || is_sequence(ids->pdata, ids->len, 1));
    return STATUS_OK;
}

Status text_matrix_read(const char *path, ColumnNamePredicate *is_id_name, NumberTable *table, Error *err)
{
    g_auto(MatrixReader) reader = {.parser = field_parser_new(),
                                   .id_index = NO_COLUMN,
                                   .values = g_array_new(false, false, sizeof(float)),
                                   .row_ids = g_ptr_array_new_null_terminated(0, g_free, true)};
    TRY(text_file_open(path, &reader.file, err));
    bool has_row;
    TRY(read_fields(&reader, &has_row, err));
    if (has_row && is_header(&reader)) {
        store_header(&reader);
        TRY(read_fields(&reader, &has_row, err));
    } else if (has_row && reader.comment) {
        store_comment_as_header(&reader);
    }
    if (has_row)
        TRY(assign_columns(&reader, is_id_name, err));
    while (has_row) {
        TRY(append_row(&reader, err));
        TRY(read_fields(&reader, &has_row, err));
    }
    return fill_table(&reader, table, err);
}

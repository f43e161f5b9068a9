#include "core/io/field_parser.h"

#include <string.h>

#include "core/io/utf8.h"

FieldParser *field_parser_new()
{
    FieldParser *parser = g_new0(FieldParser, 1);
    parser->fields = g_ptr_array_new();
    parser->buffer = g_string_new("");
    csv_init(&parser->csv, 0);
    return parser;
}

void field_parser_free(FieldParser *parser)
{
    if (!parser)
        return;
    csv_free(&parser->csv);
    g_ptr_array_unref(parser->fields);
    g_string_free(parser->buffer, true);
    g_free(parser);
}

static void on_field_end(void *bytes, size_t size, void *context)
{
    FieldParser *parser = context;
    if (size > 0)
        g_string_append_len(parser->buffer, bytes, (gssize)size);
    g_string_append_c(parser->buffer, '\0');
}

static void on_record_end(int, void *context)
{
    FieldParser *parser = context;
    parser->is_record_complete = true;
}

/* libcsv's default treats a tab as padding, even if it is the separator. */
static int is_padding(unsigned char c)
{
    return c == ' ';
}

/* Returns false if the bytes are malformed. */
static bool parse_bytes(FieldParser *parser, const char *bytes, size_t size)
{
    return csv_parse(&parser->csv, bytes, size, on_field_end, on_record_end, parser) == size;
}

static void trim_fields(FieldParser *parser)
{
    for (size_t i = 0; i < parser->fields->len; i++)
        parser->fields->pdata[i] = utf8_trim(parser->fields->pdata[i]);
}

ParseStatus field_parser_continue_record(FieldParser *parser, const char *line)
{
    /* libcsv has no backslash escapes, so each \" is passed to it as "". */
    const char *escape;
    for (; parser->quote_style == QUOTE_STYLE_ESCAPED && (escape = strstr(line, "\\\"")); line = escape + 2)
        if (!parse_bytes(parser, line, (size_t)(escape - line)) || !parse_bytes(parser, "\"\"", 2))
            return PARSE_MALFORMED;
    if (!parse_bytes(parser, line, strlen(line)) || !parse_bytes(parser, "\n", 1))
        return PARSE_MALFORMED;
    if (!parser->is_record_complete)
        return PARSE_INCOMPLETE;
    GString *buffer = parser->buffer;
    for (size_t offset = 0; offset < buffer->len; offset += strlen(buffer->str + offset) + 1)
        g_ptr_array_add(parser->fields, buffer->str + offset);
    trim_fields(parser);
    return PARSE_COMPLETE;
}

ParseStatus field_parser_parse_line(FieldParser *parser, const char *line, char separator, QuoteStyle quote_style)
{
    parser->quote_style = quote_style;
    if (quote_style == QUOTE_STYLE_NONE || !strchr(line, '"')) {
        utf8_split_fields(g_string_assign(parser->buffer, line)->str, separator, parser->fields);
        trim_fields(parser);
        return PARSE_COMPLETE;
    }
    if (!parser->is_record_complete) { /* libcsv has no other way to discard a partial record */
        csv_free(&parser->csv);
        csv_init(&parser->csv, 0);
    }
    csv_set_opts(&parser->csv, quote_style == QUOTE_STYLE_LENIENT ? 0 : CSV_STRICT);
    csv_set_delim(&parser->csv, (unsigned char)separator);
    csv_set_space_func(&parser->csv, is_padding);
    csv_set_blk_size(&parser->csv, 1 << 16);
    parser->is_record_complete = false;
    g_string_truncate(parser->buffer, 0);
    g_ptr_array_set_size(parser->fields, 0);
    return field_parser_continue_record(parser, line);
}

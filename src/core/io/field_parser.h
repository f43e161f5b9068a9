/* Splits one record of a delimited table into fields, using libcsv if it has quotes. Private to core/io. */
#pragma once

#include <csv.h>
#include <glib.h>

typedef enum QuoteStyle {
    QUOTE_STYLE_NONE,    /* a quote is a literal character */
    QUOTE_STYLE_DOUBLED, /* "a ""b"" c" */
    QUOTE_STYLE_ESCAPED, /* "a \"b\" c", from R's write.table */
    QUOTE_STYLE_LENIENT, /* doubled, but an unquoted field may also contain quotes, as in a manually edited file */
} QuoteStyle;

typedef enum ParseStatus {
    PARSE_COMPLETE,
    PARSE_INCOMPLETE, /* a quoted field continues on the next line */
    PARSE_MALFORMED,
} ParseStatus;

typedef struct FieldParser {
    GPtrArray *fields; /* of char *, trimmed; valid after PARSE_COMPLETE, until the next line is parsed */

    /* Private. */
    QuoteStyle quote_style;
    GString *buffer; /* the NUL-terminated fields, concatenated */
    struct csv_parser csv;
    bool is_record_complete;
} FieldParser;

FieldParser *field_parser_new();
void field_parser_free(FieldParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FieldParser, field_parser_free)

/* Starts a new record with `line`, whose fields are delimited by `separator` and quoted in `quote_style`. */
ParseStatus field_parser_parse_line(FieldParser *parser, const char *line, char separator, QuoteStyle quote_style);
/* Continues the current record with `line`, after PARSE_INCOMPLETE. */
ParseStatus field_parser_continue_record(FieldParser *parser, const char *line);

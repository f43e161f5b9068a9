/* Writes strings as CSV fields, TSV rows and JSON strings. Every string must be valid UTF-8. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Appends `text` to `output` as one CSV field. A field that a spreadsheet would evaluate as a formula is prefixed with
   an apostrophe. */
void quoting_append_csv_field(GString *output, const char *text);
/* Appends `text` to `output` as a JSON string, including its quotes. */
void quoting_append_json_string(GString *output, const char *text);
/* Writes `field_count` fields to `output` as one tab-separated row, quoting only those that require it. The caller
   checks `output` with ferror. */
void quoting_write_tsv_row(FILE *output, const char *const *fields, size_t field_count);

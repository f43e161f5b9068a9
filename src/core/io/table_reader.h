/* Reads a delimited table with named columns, one row at a time, as Excel, pandas, R or a text editor saves it.

   The separator is the one that the header uses: tab, comma, semicolon, vertical bar or, for R, space. Quotes inside a
   quoted field are doubled or escaped as \", or else the table has no quoting. Lines before the header, empty rows,
   repeated headers and R's row names are skipped. */
#pragma once

#include <stdint.h>

#include "core/io/text_file.h"

/* The index of a column that the table does not have. */
constexpr size_t TABLE_NO_COLUMN = SIZE_MAX;
/* Limits on the lines before the header, and on their size together with the header. */
constexpr size_t TABLE_MAX_PREAMBLE_LINE_COUNT = 100;
constexpr size_t TABLE_MAX_HEADER_BYTES = 1 << 18;

typedef struct TableReader TableReader;

/* Opens `path` and reads up to its header: the first line that contains all of `required_columns`, a non-empty,
   nullptr-terminated list. The caller frees `*reader`. */
[[nodiscard]] Status table_reader_open(const char *path, const char *const *required_columns, TableReader **reader,
                                       Error *err);
/* Like table_reader_open, but borrows the open `file`, which must outlive the reader. */
[[nodiscard]] Status table_reader_open_file(TextFile *file, const char *const *required_columns, TableReader **reader,
                                            Error *err);
void table_reader_free(TableReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableReader, table_reader_free)

/* Returns whether one of the first lines of `text`, which may be invalid UTF-8, is a header with all of
   `required_columns`. */
bool table_has_header(const char *text, const char *const *required_columns);

/* Returns the index of the column `name`, or TABLE_NO_COLUMN. Case, spaces and underscores are ignored. */
size_t table_reader_find_column(const TableReader *reader, const char *name);

/* Returns the column names as the header has them, nullptr-terminated. A name may be "". */
const char *const *table_reader_get_column_names(const TableReader *reader);

/* Advances to the next row, or sets `*has_row` to false at the end of the table. Rejects a row whose field count does
   not match the header. */
[[nodiscard]] Status table_reader_read_row(TableReader *reader, bool *has_row, Error *err);
/* Like table_reader_read_row without the field-count check, for a format in which some rows are known to fail it. */
[[nodiscard]] Status table_reader_read_row_unchecked(TableReader *reader, bool *has_row, Error *err);
/* Rejects the current row if its field count does not match the header. */
[[nodiscard]] Status table_reader_check_field_count(const TableReader *reader, Error *err);
/* Returns the trimmed field of the current row at `column_index`, or "" for TABLE_NO_COLUMN. It may contain line
   breaks, and is valid until the next row is read. */
const char *table_reader_get_field(const TableReader *reader, size_t column_index);

/* Returns the name of the file for messages. It is valid while the file is open. */
const char *table_reader_get_file_name(const TableReader *reader);
/* Returns the 1-based number of the line on which the current row starts; before the first row, that of the header. */
size_t table_reader_get_line_number(const TableReader *reader);

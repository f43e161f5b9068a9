/* Finds and parses the header line of a delimited table. Private to core/io. */
#pragma once

#include "core/io/text_file.h"

typedef struct TableHeader {
    char separator;
    bool has_quotes;
    size_t line_number;
    char **column_names; /* (column_count), nullptr-terminated; a name may be "" */
    size_t column_count;
    size_t named_column_count;  /* excludes the unnamed columns at the end */
    GHashTable *column_indices; /* normalised name -> index + 1 */
} TableHeader;

/* Reads `file` up to and including the first line that contains all of `required_columns`, and parses that line into
   `header`, which must be zeroed. The caller clears it, also after a failure. */
[[nodiscard]] Status table_header_read(TableHeader *header, TextFile *file, const char *const *required_columns,
                                       Error *err);
void table_header_clear(TableHeader *header);

/* Returns the index of the column `name`, or TABLE_NO_COLUMN. */
size_t table_header_find_column(const TableHeader *header, const char *name);

/* Reads a matrix as numpy.savetxt, pandas's to_csv and R's write.csv, write.csv2 and write.table write one. */
#pragma once

#include "core/io/number_table.h"

typedef bool ColumnNamePredicate(const char *name);

/* Reads the file at `path`, whose header is optional, into `table`. The row ids are the column for which `is_id_name`
   is true, or else the unnamed first column, if there is one. Rejects a column that is named like a label. The caller
   clears `table`, also after a failure. */
[[nodiscard]] Status text_matrix_read(const char *path, ColumnNamePredicate *is_id_name, NumberTable *table,
                                      Error *err);

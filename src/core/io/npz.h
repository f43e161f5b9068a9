/* Reads the archive that numpy.savez and numpy.savez_compressed write. */
#pragma once

#include "core/io/number_table.h"

/* Reads the arrays that number_table_select_arrays selects from the file at `path`. The caller clears `table`, also
   after a failure. */
[[nodiscard]] Status npz_read(const char *path, NumberTable *table, Error *err);

/* Reads a user's matrix in any supported format, which is detected from the content. */
#pragma once

#include "core/io/number_table.h"

/* Reads the .npy, .npz, HDF5 or text file at `path`. The caller clears `table`, also after a failure. */
[[nodiscard]] Status matrix_file_read(const char *path, NumberTable *table, Error *err);

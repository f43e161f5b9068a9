/* Reads a user's matrix from an HDF5 file, as h5py writes one. */
#pragma once

#include "core/io/number_table.h"

/* Reads the dataset "features" of the file at `path`, or else its only numeric dataset, into `table`, with row ids
   from the dataset "id" or "ids" if there is one. Only the root group is searched. The caller clears `table`, also
   after a failure. */
[[nodiscard]] Status hdf5_matrix_read(const char *path, NumberTable *table, Error *err);

/* Reads a serialised ArrayMap into memory, and checksums arrays. */
#pragma once

#include "core/base/array_map.h"

/* As array_map_load_mapped, but copies the file: access to a mapped file raises SIGBUS if another NFS client has
   removed it. Returns nullptr with errno set to EBADMSG if the file is truncated or malformed. */
ArrayMap *array_map_read_file(int descriptor);
/* Returns a hash of the names, types, shapes and contents of the arrays whose names start with `prefix`. It does not
   depend on their order, which differs between a part file and an HDF5 file. */
uint64_t array_map_compute_checksum(const ArrayMap *map, const char *prefix);

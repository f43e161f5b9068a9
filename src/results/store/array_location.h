/* Where the arrays of one job or shared item are stored. Every read of stored arrays goes through this file. */
#pragma once

#include "core/base/string_util.h"
#include "results/store/store_file.h"

typedef struct ArrayLocation {
    StoreFile *file; /* the arrays are in its part file for the item if there is one, and otherwise in its HDF5 file */
    PartKind kind;   /* PART_JOB or PART_SHARED */
    const char *id;
    bool (*is_stop_requested)(); /* as for part_file_wait_for_arrays */
} ArrayLocation;

/* Returns the HDF5 group that contains the items of `kind`: PATH_RUNS or PATH_SHARED. */
const char *array_location_get_parent_group(PartKind kind);

/* Adds to `arrays` at least the datasets and groups in `paths`, or all of them if `paths` is nullptr. Names are
   relative to the item's group. An absent path adds nothing. */
[[nodiscard]] Status array_location_read_arrays(ArrayLocation location, StringList paths, ArrayMap *arrays, Error *err);
/* The same, but adds the arrays as they are stored, with a reference in place of those in a weight file. Unless
   `includes_weights` is set, adds neither the weights nor a reference. */
[[nodiscard]] Status array_location_read_stored_arrays(ArrayLocation location, StringList paths, bool includes_weights,
                                                       ArrayMap *arrays, Error *err);
/* If `arrays` has a reference to a weight file, replaces it by the arrays of that file. */
[[nodiscard]] Status array_location_resolve_weights(ArrayLocation location, ArrayMap *arrays, Error *err);

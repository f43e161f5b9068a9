/* Part files: work that is not yet merged into the results file, one file for each item, in the directory
   RESULTS.parts. A part file is written under a temporary name, synced and renamed, so it is complete or absent.

   The format is a serialised ArrayMap. Its first array, "checksum", covers the others; "row" is a serialised Row, and
   the item's arrays have the prefix "/". The part files of release 0.1.0 begin with "row", and have no checksum. */
#pragma once

#include "core/base/array_map.h"

typedef enum PartKind : uint8_t { PART_JOB, PART_SHARED, PART_FAILURE, PART_SWEEP, PART_KIND_COUNT } PartKind;

constexpr char SWEEP_PART_ID[] = "plan";       /* the id of the only PART_SWEEP */
constexpr char STAGING_FILE_STEM[] = "merged"; /* the next results file is also written in the part directory */

/* Returns the part directory of `results_path`. The caller frees it with g_free. */
char *part_directory_get_path(const char *results_path);
/* Sets `ids[kind]` to a new array of the interned ids of the part files of each kind in `directory`. */
void part_directory_list_ids(const char *directory, GPtrArray *ids[PART_KIND_COUNT]);
/* Returns the total size of the files in `directory`, without temporary ones. */
uint64_t part_directory_get_byte_count(const char *directory);
/* Removes the temporary part files and staging files that killed writers have left in `directory`. */
void part_directory_remove_temporaries(const char *directory);

/* Writes `row` and `arrays`, either of which may be nullptr. The file is durable when this returns. */
[[nodiscard]] Status part_file_write(const char *directory, PartKind kind, const char *id, const Row *row,
                                     const ArrayMap *arrays, Error *err);
/* Sets `*row` to a new row, and adds the item's arrays to `arrays`. `row` or `arrays` may be nullptr. Returns false
   with errno set on failure: to ENOENT if the file is absent, and to EBADMSG if it is damaged. */
[[nodiscard]] bool part_file_read(const char *directory, PartKind kind, const char *id, Row **row, ArrayMap *arrays);
/* Reads the arrays as part_file_read does, and retries while the file is absent: for 90 seconds on a network file
   system, whose client can cache the absence of a file that another node has written, and otherwise for one second.
   Returns STATUS_STOPPED as soon as `is_stop_requested`, which may be nullptr, returns true. */
[[nodiscard]] Status part_file_wait_for_arrays(const char *directory, PartKind kind, const char *id,
                                               bool (*is_stop_requested)(), ArrayMap *arrays, Error *err);
/* Returns the path of a part file. The caller frees it with g_free. */
char *part_file_get_path(const char *directory, PartKind kind, const char *id);
/* Removes the part file, if it exists. */
void part_file_remove(const char *directory, PartKind kind, const char *id);

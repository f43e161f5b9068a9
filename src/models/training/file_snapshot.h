/* The one version of each of the programs' files that a run uses, so that an edit during the run cannot mix two.

   The files that are known when the run starts are in the shared data. Any other is added to a directory that all
   workers share, by the first job that depends on it and succeeds. */
#pragma once

#include "core/base/array_map.h"
#include "core/schema/ids.h"

constexpr size_t MAX_SNAPSHOT_COPY_BYTES = 1 << 20;

/* It is stored as it is in memory, followed by the file's contents if `has_contents`. */
typedef struct FileVersion {
    uint64_t size, change_time_ns;
    ContentId hash; /* empty if there is no readable regular file */
    bool has_contents;
    char contents[];
} FileVersion;

/* Returns the pattern that matches the files of one directory with the extension of the file `name`: an asterisk and
   that extension, if any. The result is interned. */
const char *file_pattern_from_name(const char *name);

/* Returns the current version of `path`, with its contents if it is small. A large file whose size and change time are
   those of `known`, which may be nullptr, or of an earlier call, is not hashed again. If `path` ends in a pattern, the
   hash is that of the matching names. Free the result with g_free. */
FileVersion *file_version_read(const char *path, const FileVersion *known);

/* For the coordinator: returns the version of `path` in `snapshot`, which owns it, after reading it if it is absent. */
const FileVersion *file_snapshot_add_file(ArrayMap *snapshot, const char *path);
/* Adds the version of `path` that `source` has to `snapshot`, unless that has one. `source` must outlive it. */
void file_snapshot_link_file(ArrayMap *snapshot, const ArrayMap *source, const char *path);

/* For a worker: returns a copy of the run's version of `path`, or nullptr if it has none yet. Free it with g_free. */
FileVersion *file_snapshot_find_file(const ArrayMap *shared_data, const char *directory, const char *path);
/* Makes `version` the run's version of `path` unless there is one, and sets `*hash` to that of the run's version. */
[[nodiscard]] Status file_snapshot_commit_file(const char *directory, const char *path, const FileVersion *version,
                                               ContentId *hash, Error *err);

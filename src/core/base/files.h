/* Atomic file replacement and directory traversal. */
#pragma once

#include "core/base/error.h"

/* Writes all `size` bytes to `descriptor`. Returns false, with errno set, on failure. */
[[nodiscard]] bool file_write_all(int descriptor, const void *bytes, size_t size);
/* Returns a path in the same directory as `path`, with the extension ".tmp", that is unique to this process and host.
   The caller frees it with g_free. */
char *file_get_temporary_path(const char *path);
/* Syncs `temporary_path` and renames it to `path`. On failure, `temporary_path` is removed and `path` is unchanged. */
[[nodiscard]] Status file_commit_temporary(const char *temporary_path, const char *path, Error *err);
/* Makes the entry `path` durable, by syncing the directory that contains it. */
void file_sync_directory_entry(const char *path);
/* Appends the rest of the file `source` to `destination`, sharing its blocks where the file system can. Both are
   descriptors. Returns false, with errno set, on failure. */
[[nodiscard]] bool file_copy_contents(int source, int destination);
/* Sets `err` to a write failure of `path`, with the cause taken from errno. Returns STATUS_FAILED. */
[[nodiscard]] Status file_set_write_error(const char *path, Error *err);

/* Returns the entry names of the directory `path` in byte order, without hidden entries; an empty array if it cannot be
   read. The caller frees the result with g_strfreev. */
char **directory_list_names(const char *path);
/* Makes an NFS client discard its cached entries of the directory `path`, including those of missing files, if it has
   changed. Returns whether the directory exists. */
bool directory_revalidate(const char *path);
/* Removes `path` recursively. Symbolic links are removed, not followed. */
void directory_remove_tree(const char *path);
/* Returns the paths under the directory `path`, at any depth and in byte order, whose lower-case extension is in
   `extensions` (nullptr-terminated, with the dot). If `path` is not a directory, returns `path` alone. Symbolic links
   to subdirectories are not followed. The caller frees the result with g_strfreev. */
char **directory_find_files(const char *path, const char *const *extensions);

/* Stores ArrayMaps in HDF5 files: an array is a dataset, and each slash in its name is a level of groups.

   These functions return false or nullptr on failure and leave the message to the caller, which knows what the file
   is for. After a failed write, hdf5_get_last_errno returns the cause. */
#pragma once

#include "core/base/array_map.h"
#include "core/base/row.h"

typedef struct Hdf5File Hdf5File;
/* An open group of a file. A `path` parameter is relative to the group, and "." is the group itself. */
typedef struct Hdf5Group Hdf5Group;

/* Returns the version of the HDF5 library, such as "1.10.8", as a static string. */
const char *hdf5_get_library_version();
/* Returns the value that errno had when the most recent HDF5 call failed. */
int hdf5_get_last_errno();
/* Returns the number of HDF5 files that this process has open. */
size_t hdf5_count_open_files();
/* Returns whether the file at `path` has the HDF5 signature, even if it is truncated or corrupt. */
bool hdf5_has_signature(const char *path);

/* Opens `path` read-only. No lock is taken, since a file is never modified after it is committed. The caller frees
   the result, which is nullptr on failure. */
[[nodiscard]] Hdf5File *hdf5_file_open(const char *path);
/* Opens `path`, a private copy of a file, for writing. The caller frees the result, which is nullptr on failure. */
[[nodiscard]] Hdf5File *hdf5_file_open_for_update(const char *path);
/* Returns the size of the space that has been freed since `file` was opened and not reused. Closing the file makes it
   unusable. */
uint64_t hdf5_file_get_unused_byte_count(const Hdf5File *file);
/* Creates or truncates `path`. Its root group, and the groups that hdf5_group_write_arrays creates, record the
   creation order of their members. The caller frees the result, which is nullptr on failure. */
[[nodiscard]] Hdf5File *hdf5_file_create(const char *path);
/* Returns the root group of `file`, which is valid until the file is closed. The caller does not free it. */
Hdf5Group *hdf5_file_get_root(Hdf5File *file);
/* Writes the buffered data of `file` to the operating system. Returns false on failure. */
[[nodiscard]] bool hdf5_file_flush(Hdf5File *file);
/* Flushes and closes a file that was written. Free its groups first, and call hdf5_file_free afterwards. Returns
   false if this or any earlier write to `file` failed. */
[[nodiscard]] bool hdf5_file_close(Hdf5File *file);
/* Closes `file` if it is still open, and frees it. After a failed write the HDF5 handles of the file and its groups
   are left open, because HDF5 1.10 can crash when it closes a file that it could not write. */
void hdf5_file_free(Hdf5File *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hdf5File, hdf5_file_free)

/* Opens the group at `path` in `parent`. The caller frees the result, which is nullptr if there is no such group. */
[[nodiscard]] Hdf5Group *hdf5_group_open(Hdf5Group *parent, const char *path);
/* Creates the group `name` in `parent`. It does not record the creation order of its members, which is faster for
   very many. The caller frees the result, which is nullptr on failure. */
[[nodiscard]] Hdf5Group *hdf5_group_create(Hdf5Group *parent, const char *name);
/* Closes and frees `group`, which may outlive its file. */
void hdf5_group_free(Hdf5Group *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hdf5Group, hdf5_group_free)

/* Returns whether `group` has a dataset or group at `path`. */
bool hdf5_group_has_member(const Hdf5Group *group, const char *path);
/* Returns the names of the members of the group at `path`, in byte order; none if there is no such group. The caller
   frees the result with g_strfreev. */
char **hdf5_group_list_members(const Hdf5Group *group, const char *path);
/* Removes the link `path`, if it exists. Returns false on failure. */
[[nodiscard]] bool hdf5_group_remove_member(Hdf5Group *group, const char *path);
/* Makes `name` a link to the object `target_path` of the file `file_path`. Returns false on failure. */
[[nodiscard]] bool hdf5_group_create_external_link(Hdf5Group *group, const char *name, const char *file_path,
                                                   const char *target_path);

/* Writes each of `arrays` as a dataset, except those whose names start with `excluded_prefix`, which may be nullptr.
   Returns false on failure. */
[[nodiscard]] bool hdf5_group_write_arrays(Hdf5Group *group, const ArrayMap *arrays, const char *excluded_prefix);
/* Adds to `arrays` the dataset at `path`, or every dataset under it, named by its path from `group`. A missing `path`
   adds nothing and is not a failure.

   Every integer, float and string type is converted to an ArrayType: floats of up to 32 bits to F32 and wider ones to
   F64; unsigned integers to the narrowest of U8, U32 and U64 that holds them; signed integers (including
   h5py's bool) to I64; strings of fixed or variable length to strings. A scalar has one row. Returns false if a
   dataset is unreadable, has another type, has more than two axes (one for strings), or does not fit in memory. */
[[nodiscard]] bool hdf5_group_read_arrays(const Hdf5Group *group, const char *path, ArrayMap *arrays);
/* The same, but skips dangling links, compound and ragged datasets, and those with more than two axes. */
[[nodiscard]] bool hdf5_group_read_table(const Hdf5Group *group, const char *path, ArrayMap *arrays);

/* Writes each field of `attributes` as a scalar attribute of `group`. Returns false on failure. */
[[nodiscard]] bool hdf5_group_write_attributes(Hdf5Group *group, const Row *attributes);
/* Returns those attributes of `group` that contain one integer, float or string, of any width, ordered by name. The
   caller frees the result. */
Row *hdf5_group_read_attributes(const Hdf5Group *group);
/* Adds the attribute `name` to `row` if it is such a value. Unlike hdf5_group_read_attributes, this works if another
   attribute has a type that this version of HDF5 cannot decode. */
void hdf5_group_read_attribute(const Hdf5Group *group, const char *name, Row *row);
bool hdf5_group_has_attribute(const Hdf5Group *group, const char *name);
/* Removes the attribute `name`, if it exists. Returns false on failure. */
[[nodiscard]] bool hdf5_group_remove_attribute(Hdf5Group *group, const char *name);

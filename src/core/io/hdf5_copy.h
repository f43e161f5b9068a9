/* Copies HDF5 objects and attributes of any type between files, and determines whether that would lose anything. */
#pragma once

#include "core/io/hdf5_file.h"

/* Returns whether hdf5_group_copy_attributes reproduces the attributes of `group` itself in another file. */
bool hdf5_group_has_copyable_attributes(const Hdf5Group *group);
/* Returns whether hdf5_group_copy_member reproduces the member `name` in another file. It does not for references,
   shared objects and filtered datasets, or for objects that this version of HDF5 cannot decode. */
bool hdf5_group_is_member_copyable(const Hdf5Group *group, const char *name);
/* Returns whether the member `name` has no attributes, and contains only what hdf5_group_write_arrays writes and
   external links to `link_target_path`. */
bool hdf5_group_is_member_plain(const Hdf5Group *group, const char *name, const char *link_target_path);
/* Returns whether this version of HDF5 can decode the attributes of the member `name` and of the objects under it. */
bool hdf5_group_has_decodable_attributes(const Hdf5Group *group, const char *name);

/* Returns the paths, from `group`, of the datasets and symbolic links under its member `name` that another program has
   created. They are recognised by their link's character set: this module specifies UTF-8, and the default is ASCII.
   The caller frees the result with g_strfreev. */
char **hdf5_group_list_foreign_objects(const Hdf5Group *group, const char *name);

/* Copies the member `name` of `source`, with everything under it, into `destination`. Soft and external links are not
   followed. HDF5 1.10 can crash in this call if the disk fills, so copy large groups through an ArrayMap. Returns false
   on failure. */
[[nodiscard]] bool hdf5_group_copy_member(Hdf5Group *destination, const Hdf5Group *source, const char *name);
/* Copies the attributes of the object `path` of `source` to that of `destination`; if `is_recursive`, also those of the
   objects under it. Skips objects that either does not have. Returns false on failure. */
[[nodiscard]] bool hdf5_group_copy_attributes(Hdf5Group *destination, const Hdf5Group *source, const char *path,
                                              bool is_recursive);
/* Renames the member `name` of `group`, and creates any parent group of `new_name`. Returns false on failure. */
[[nodiscard]] bool hdf5_group_rename_member(Hdf5Group *group, const char *name, const char *new_name);

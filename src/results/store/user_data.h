/* Distinguishes the groups of a results file from the objects that a user has added to it. */
#pragma once

#include "core/io/hdf5_file.h"

/* Returns the names of the members of `root` that are tables, which each commit replaces. The caller frees the result
   with g_strfreev. */
char **user_data_list_tables(const Hdf5Group *root);
/* Returns whether a new file can have all user data of `root` without being a byte copy. Reads every object header. */
bool user_data_is_copyable(const Hdf5Group *root);
/* Copies the root attributes of `source` and the user's top-level members to `destination`.
   Returns false on failure. */
[[nodiscard]] bool user_data_copy_to_new_file(Hdf5Group *destination, const Hdf5Group *source);
/* Copies the attributes of each table and column of `source` to those of `destination`. Returns false on failure. */
[[nodiscard]] bool user_data_copy_table_attributes(Hdf5Group *destination, const Hdf5Group *source);
/* Appends "_user" to the name of each member that has user data which replacing the tables would lose, with a notice
   about `path`. Returns false on failure. */
[[nodiscard]] bool user_data_rename_conflicting_members(Hdf5Group *root, const char *path);
/* Moves each dataset and link that a user has added to the table NAME of `root`, and that the new `tables` do not have,
   to the group NAME_user, with a notice about `path`. Returns false on failure. */
[[nodiscard]] bool user_data_move_out_of_tables(Hdf5Group *root, const ArrayMap *tables, const char *path);

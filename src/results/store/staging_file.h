/* The next results file, while it is written under a temporary name in the part directory. It starts either empty, or
   as a byte copy of an earlier file, which is faster and preserves every object that a user has added. After any error,
   the only valid call is staging_file_free. */
#pragma once

#include "results/store/store_file.h"

typedef struct StagingFile StagingFile;

/* Creates a staging file that will replace `target`, with the user data of `original`, which may be nullptr. It is a
   byte copy of `original` if `is_copy` is set; otherwise user_data_is_copyable must hold. Borrows both files. The
   caller frees `*staging_file`. */
[[nodiscard]] Status staging_file_create(StoreFile *target, StoreFile *original, bool is_copy,
                                         StagingFile **staging_file, Error *err);
/* Frees `staging_file`, and removes its file unless that has been committed. */
void staging_file_free(StagingFile *staging_file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StagingFile, staging_file_free)

/* Returns whether another program has modified the target in place since `staging_file` was created. */
bool staging_file_is_outdated(const StagingFile *staging_file);
/* Returns whether the staging file is a byte copy of `file`, and has the job or shared item `id` from there. */
bool staging_file_has_copied_item(const StagingFile *staging_file, const StoreFile *file, PartKind kind,
                                  const char *id);
/* Writes `arrays` to the group of the job or shared item `id`, replacing its weights and any members with the same
   names. A reference to a weight file becomes an external link. */
[[nodiscard]] Status staging_file_write_item(StagingFile *staging_file, PartKind kind, const char *id,
                                             const ArrayMap *arrays, Error *err);
/* Removes the items of `kind` whose ids are not keys of `kept_ids`. */
[[nodiscard]] Status staging_file_remove_other_items(StagingFile *staging_file, PartKind kind, GHashTable *kept_ids,
                                                     Error *err);
/* Replaces the tables and the attributes of the root group. Of `user_attributes`, writes those that the file does not
   have. `is_self_contained` specifies that large weights are in this file. */
[[nodiscard]] Status staging_file_write_root(StagingFile *staging_file, const Row *attributes,
                                             const Row *user_attributes, const ArrayMap *tables, bool is_self_contained,
                                             Error *err);
/* Closes and syncs the file, gives it the target's permissions, and renames it over the target. Fails if another
   process has replaced the target since its tables were read, or is writing to it. */
[[nodiscard]] Status staging_file_commit(StagingFile *staging_file, Error *err);

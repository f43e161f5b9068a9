/* The state of a commit in progress: the staging file, and the weight files that the next results file refers to. For
   the files result_store*.c only. */
#pragma once

#include "results/store/array_location.h"
#include "results/store/staging_file.h"

typedef struct StoreCommit {
    StoreFile *target;
    StagingFile *staging_file;
    bool is_self_contained;                   /* large weights go into the results file, not into weight files */
    GHashTable *staged_ids[ARRAY_KIND_COUNT]; /* sets of interned ids */
    GHashTable *weight_files;                 /* of the staged items, as in a StoreFile */
    GPtrArray *created_paths;                 /* in the weight directory; removed unless the commit succeeds */
    size_t visited_job_count;                 /* by result_store_stage_next_jobs */
} StoreCommit;

/* Starts a commit that replaces `target`. `original`, which may be nullptr, supplies the user data. If `must_shrink`
   is set and `original` is another file, user data that only a byte copy would preserve is omitted, with a notice. The
   caller frees `*commit`. */
[[nodiscard]] Status store_commit_start(StoreFile *target, StoreFile *original, bool is_self_contained,
                                        bool must_shrink, StoreCommit **commit, Error *err);
void store_commit_free(StoreCommit *commit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoreCommit, store_commit_free)

/* Returns whether the staging file already has the item at `location`, with a valid link to any weight file. If so,
   marks it as staged. */
bool store_commit_reuse_item(StoreCommit *commit, ArrayLocation location);
/* Writes the item at `location`, whose stored arrays are `arrays`, and modifies those. Clears `*has_weights` if its
   weight file is needed but cannot be read; a shared item is then omitted. */
[[nodiscard]] Status store_commit_stage_item(StoreCommit *commit, ArrayLocation location, ArrayMap *arrays,
                                             bool *has_weights, Error *err);

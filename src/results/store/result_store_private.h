/* The representation of a ResultStore, for the files result_store*.c only. */
#pragma once

#include "results/store/array_location.h"
#include "results/store/lock.h"
#include "results/store/result_store.h"
#include "results/store/store_commit.h"

/* Every hash table has interned ids as its keys. */
struct ResultStore {
    StoreFile *own_file;     /* the file that was opened, and that a commit replaces */
    GPtrArray *merged_files; /* StoreFile, owned: those of the stores passed to result_store_add_jobs_from */
    Lock *lock;              /* nullptr for a read-only store */
    SweepRecord *sweep;
    bool is_new, has_parts;

    GPtrArray *jobs;                          /* JobResult, owned */
    GHashTable *job_by_id;                    /* to the elements of `jobs` */
    GHashTable *failure_reason_by_id;         /* to interned strings; may include jobs that have finished since */
    GHashTable *file_by_id[ARRAY_KIND_COUNT]; /* to the StoreFile that has the arrays of a job or shared item */
    GHashTable *dropped_weight_ids;           /* set: the jobs whose weights were dropped or that were removed */
    GHashTable *unsaved_arrays_by_id;         /* to an owned ArrayMap: the items that are only in memory */
    GPtrArray *damaged_part_paths;            /* owned strings; the commit removes these files */
    bool has_damaged_shared_part, has_dropped_shared;

    bool is_self_contained;      /* see result_store_make_self_contained */
    bool (*is_stop_requested)(); /* may be nullptr */
    StoreCommit *commit;         /* nullptr until the next commit starts */
};

/* Returns a store for the file at `resolved_path`, with no jobs and with `sweep` nullptr. Reads nothing. */
ResultStore *result_store_new(const char *resolved_path);
/* Appends `job`, whose arrays are in `file`. Takes ownership of `job`, and returns its interned id. */
const char *result_store_insert_job(ResultStore *store, JobResult *job, StoreFile *file);
/* Records that the job or shared item `id` (interned) has a part file in the store's own part directory. */
void result_store_register_part(ResultStore *store, PartKind kind, const char *id);
/* Sets `*location` to that of the job or shared item `id`. Returns STATUS_BAD_INPUT if `store` does not have it. */
[[nodiscard]] Status result_store_locate_item(ResultStore *store, PartKind kind, const char *id,
                                              ArrayLocation *location, Error *err);

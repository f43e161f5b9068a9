/* A results file together with its weight files and unmerged part files. Tables are validated and held in memory when
   the store is opened; arrays are read on request. The file is never modified: result_store_commit replaces it. */
#pragma once

#include "core/schema/job_result.h"
#include "core/schema/sweep_record.h"

typedef struct ResultStore ResultStore;

typedef enum StoreOpenMode : uint8_t {
    STORE_READ,            /* the results must exist */
    STORE_READ_OR_EMPTY,   /* a path without results gives an empty store */
    STORE_UPDATE,          /* as STORE_READ, and holds the write lock until the store is freed */
    STORE_UPDATE_OR_CREATE /* as STORE_READ_OR_EMPTY, with the write lock */
} StoreOpenMode;

/* Returns `path` with symbolic links in its last component followed, so that a commit replaces the link's target. The
   caller frees the result with g_free. */
char *result_store_resolve_path(const char *path);

/* Opens the results at `path`, and sets `*store`, which the caller frees. Returns STATUS_BAD_INPUT, with no file
   changed, if `path` is not a results file, has a missing or invalid table, or is locked and `mode` requires the lock.
 */
[[nodiscard]] Status result_store_open(const char *path, StoreOpenMode mode, ResultStore **store, Error *err);
/* The same with STORE_READ, for each input of a merge in turn. `*plan_hash` is initially 0, and is updated. If the file
   has the same plan as the previous input, the store's plan has only its first entry and those of its finished jobs. */
[[nodiscard]] Status result_store_open_merge_input(const char *path, uint64_t *plan_hash, ResultStore **store,
                                                   Error *err);
void result_store_free(ResultStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultStore, result_store_free)
/* Makes a wait for a part file return STATUS_STOPPED when `is_stop_requested` returns true. */
void result_store_set_stop_callback(ResultStore *store, bool (*is_stop_requested)());

/* ---- Tables. Returned pointers are valid until `store` is freed. ---- */

/* Returns the resolved path of the results file. */
const char *result_store_get_path(const ResultStore *store);
/* Returns whether no sweep had been saved when `store` was opened. Otherwise its plan and examples are not empty. */
bool result_store_is_new(const ResultStore *store);
/* Returns whether some part file is not yet merged into the results file. */
bool result_store_has_parts(const ResultStore *store);
/* Returns the latest sweep; never nullptr. */
const SweepRecord *result_store_get_sweep(const ResultStore *store);
/* Returns the finished jobs (JobResult), planned or not. */
const GPtrArray *result_store_get_jobs(const ResultStore *store);
/* Returns the finished job with this `id`, or nullptr. */
const JobResult *result_store_find_job(const ResultStore *store, JobId id);
/* Returns the reason of the latest failure of the job `id`, or nullptr if it has not failed or has finished since. */
const char *result_store_find_failure_reason(const ResultStore *store, JobId id);
/* Returns a new array of JobFailure, ordered by id: the jobs that failed and have not finished since. */
GPtrArray *result_store_list_failures(const ResultStore *store);
/* Returns whether `store` has the shared input or artifact `id`. */
bool result_store_has_shared(const ResultStore *store, ContentId id);
/* Returns whether the file has been renamed since its external links were written. */
bool result_store_has_outdated_links(const ResultStore *store);
/* These return the path of the weight file of a job or shared item if it is missing or truncated, or else nullptr. */
const char *result_store_find_lost_job_weights(const ResultStore *store, JobId id);
const char *result_store_find_lost_shared_weights(const ResultStore *store, ContentId id);
/* Returns whether the job `id` is finished, and has weights that are not lost. */
bool result_store_has_job_weights(const ResultStore *store, JobId id);
/* Returns whether a shared item was skipped because its part file is damaged. */
bool result_store_has_damaged_shared_part(const ResultStore *store);

/* ---- Arrays. Each function adds them to `arrays`, named relative to runs/ID or shared/ID. ---- */

/* Reads the predictions of `job` on `split_name` ("dev" or "test"), converting their type if necessary, and validates:
     predictions/SPLIT  F32 (examples), or (examples, classes) for `relation: all`; probabilities in [0, 1]
     rows/SPLIT         with folds only: U32 (examples), valid indices into examples/all
   Without folds, the number of examples is that of the table examples/SPLIT. */
[[nodiscard]] Status result_store_read_predictions(ResultStore *store, const JobResult *job, const char *split_name,
                                                   ArrayMap *arrays, Error *err);
/* Reads at least the datasets and groups of the job `id` that `paths` lists, or all of them if `paths` is nullptr. An
   absent path adds nothing: the caller validates what it uses with array_map_require_array. */
[[nodiscard]] Status result_store_read_job_arrays(ResultStore *store, JobId id, StringList paths, ArrayMap *arrays,
                                                  Error *err);
/* Reads every array of the shared input or artifact `id`. The caller validates them likewise. */
[[nodiscard]] Status result_store_read_shared_arrays(ResultStore *store, ContentId id, ArrayMap *arrays, Error *err);

/* ---- Updates. A function that writes a part file has made it durable when it returns, and requires the lock. ---- */

/* Returns the sweep for modification in memory. result_store_save_sweep and result_store_commit write it. */
SweepRecord *result_store_edit_sweep(ResultStore *store);
/* Returns the finished job `id` for modification in memory, or nullptr. Its id must not be changed. */
JobResult *result_store_edit_job(ResultStore *store, JobId id);
/* Writes the sweep as a part file, which tells readers what the other part files belong to. */
[[nodiscard]] Status result_store_save_sweep(ResultStore *store, Error *err);
/* Writes `job` and its `arrays` as a part file, and adds a copy of `job`. `store` must not have that job yet. */
[[nodiscard]] Status result_store_save_job(ResultStore *store, const JobResult *job, const ArrayMap *arrays,
                                           Error *err);
/* Writes `arrays` as the part file of the shared input or artifact `id`. */
[[nodiscard]] Status result_store_save_shared(ResultStore *store, ContentId id, const ArrayMap *arrays, Error *err);
/* Writes the `reason` why the job `id` failed as a part file. */
[[nodiscard]] Status result_store_save_failure(ResultStore *store, JobId id, const char *reason, Error *err);
/* Copies the shared artifact `id` from `source`, which may be `store`, to a part file, where a JobWriter on any node
   can read it. Does nothing if that part file exists. */
[[nodiscard]] Status result_store_export_shared(ResultStore *store, ResultStore *source, ContentId id, Error *err);

/* Adds `job`, whose part file a JobWriter has written, replacing any job with its id. Takes ownership of `job`, and
   returns the stored job. */
const JobResult *result_store_register_job(ResultStore *store, JobResult *job);
/* The same, reading the job `id` from its part file. Returns the job, or nullptr if there is no valid part file. */
const JobResult *result_store_recover_job(ResultStore *store, JobId id);
/* Adds the shared artifact `id`, whose part file a JobWriter has written. */
void result_store_register_shared(ResultStore *store, ContentId id);
/* Publishes the running `tasks` and the estimated `end_time` for `status`, as lock_write_running_tasks does. */
void result_store_set_running_tasks(ResultStore *store, const GPtrArray *tasks, int64_t end_time);

/* Adds the shared item `id` in memory, and takes ownership of its `arrays`. The commit writes it. */
void result_store_add_shared(ResultStore *store, ContentId id, ArrayMap *arrays);
/* Removes the finished jobs whose ids are in the set `ids`, in memory. The commit deletes their files. */
void result_store_remove_jobs(ResultStore *store, GHashTable *ids);
/* Clears `has_weights` of the finished job `id`, in memory. The commit deletes the weights. */
void result_store_drop_weights(ResultStore *store, JobId id);
/* Deletes the dropped weights of the job `id` at once, if the job is in a part file. */
[[nodiscard]] Status result_store_delete_dropped_weights(ResultStore *store, JobId id, Error *err);
/* Omits every shared input and artifact from the next commit. */
void result_store_drop_shared(ResultStore *store);

/* Moves the jobs, failures and shared arrays of `source` into `store`. Of two jobs with one id, that of `store` is
   kept, unless only the other has weights. No array is copied until the commit. Takes ownership of `source`. */
void result_store_add_jobs_from(ResultStore *store, ResultStore *source);

/* ---- Replacing the results file. ---- */

/* Makes the commit copy every weight file into the results file. By default it links them into the weight directory. */
void result_store_make_self_contained(ResultStore *store);
/* Removes the temporary files that killed writers have left in the part and weight directories. */
void result_store_remove_temporaries(ResultStore *store);
/* Returns the total size of the files that a commit copies. */
uint64_t result_store_get_byte_count(const ResultStore *store);
/* Returns STATUS_BAD_INPUT if a commit would fail: the results are read-only, another program is writing to them, or
   their file system has less than `required_bytes` free. */
[[nodiscard]] Status result_store_check_writable(const ResultStore *store, double required_bytes, Error *err);
/* Sets `is_planned` of every job, and sorts the jobs: those of `plan` (PlanEntry) in its order, then the others by id.
   The order is then independent of which job finished first. */
void result_store_order_jobs(ResultStore *store, const GPtrArray *plan);
/* Copies a batch of jobs to the staging file of the next commit, so that a run can do that work while it waits. Sets
   `*made_progress` to false if less than a batch is left. */
[[nodiscard]] Status result_store_stage_next_jobs(ResultStore *store, bool *made_progress, Error *err);
/* Writes a new results file with all of `store` and with `evaluation_tables` (tests/ and summary/), renames it over the
   old one, and removes the part files. `is_stop_requested`, unless nullptr, is polled between jobs; if it returns true,
   the result is STATUS_STOPPED and the old file is unchanged. */
[[nodiscard]] Status result_store_commit(ResultStore *store, const ArrayMap *evaluation_tables,
                                         bool (*is_stop_requested)(), Error *err);

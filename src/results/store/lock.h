/* The write lock of a results file, which excludes a second writer. It is held while its file has a kernel lock or a
   heartbeat, so it is never stale, and it works where kernel locks are unsupported or local to a host. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_util.h"
#include "core/schema/ids.h"

typedef struct Lock Lock;

/* Creates the part directory of `results_path`, locks it and sets `*lock`. Returns STATUS_BAD_INPUT if another process
   holds the lock. */
[[nodiscard]] Status lock_acquire(const char *results_path, Lock **lock, Error *err);
/* Releases and frees `lock`, which may be nullptr, and removes the part directory if it is empty. */
void lock_release(Lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_release)

/* Times are in seconds since the epoch, by the clock of the lock's holder. */
typedef struct RunningTask {
    JobId task_id; /* of the job, or of the shared artifact that is trained for it */
    JobId job_id;
    int64_t start_time;
    const char *host_name; /* interned */
} RunningTask;

/* Writes the holder's process id and host, `tasks` (RunningTask pointers; may be nullptr) and the estimated `end_time`
   of the run to the lock file. */
void lock_write_running_tasks(Lock *lock, const GPtrArray *tasks, int64_t end_time);

/* The content of a lock file. */
typedef struct LockStatus {
    char *holder;          /* "process PID on HOST"; "" if the holder has not written it yet */
    GArray *running_tasks; /* RunningTask */
    int64_t end_time;      /* 0 without an estimate */
} LockStatus;

/* Returns the status of the lock of `results_path`, which the caller frees, or nullptr if no process holds it. */
LockStatus *lock_read_status(const char *results_path);
void lock_status_free(LockStatus *status);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockStatus, lock_status_free)

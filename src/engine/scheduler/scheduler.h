/* Runs tasks on the worker processes of one machine, or of every rank under an MPI launcher.

   Every rank calls scheduler_init. Rank 0, the coordinator, then adds tasks, runs them and calls scheduler_shut_down.
   Every other rank calls scheduler_run_remote_rank. */
#pragma once

#include "engine/process/task.h"
#include "engine/scheduler/placement_summary.h"

typedef struct Scheduler Scheduler;

/* Installs the handlers of engine/process/signals.h, starts the fork server and joins the other ranks. It forks, so
   call it before any thread starts.

   `worker_count` is this rank's number of worker processes. 0 selects one under an MPI launcher, and otherwise one for
   each available CPU. Each worker calls `handler` with its own copy of `handler_context`, as it is at this call.
   On failure, a rank other than 0 may leave the message in `err` empty, so that it is printed only once. */
[[nodiscard]] Status scheduler_init(size_t worker_count, TaskHandler *handler, void *handler_context,
                                    Scheduler **scheduler, Error *err);

/* Returns whether this process is rank 0. */
bool scheduler_is_coordinator(const Scheduler *scheduler);
/* Returns the number of worker slots on all ranks. Coordinator only. */
size_t scheduler_get_worker_count(const Scheduler *scheduler);
/* Returns the number of ranks, which is 1 without an MPI launcher. */
size_t scheduler_get_rank_count(const Scheduler *scheduler);
/* Returns the name and version of the MPI library, interned. Needs no scheduler. */
const char *scheduler_get_mpi_version();

/* Declares that the sweep has tasks with `request`, and returns it with any optional GPU decided. If any request has
   GPUs, tasks without one see none. Coordinator only. */
ResourceRequest scheduler_register_request(Scheduler *scheduler, ResourceRequest request);
/* Rejects `request`, which scheduler_register_request returned, unless some node can run it. Coordinator only. */
[[nodiscard]] Status scheduler_check_request(const Scheduler *scheduler, ResourceRequest request, Error *err);
/* Returns whether any node has a GPU. Coordinator only. */
bool scheduler_has_gpus(const Scheduler *scheduler);
/* Appends to `text` how many tasks of `demands` (TaskDemand) each node runs at a time. Coordinator only. */
void scheduler_append_placement(const Scheduler *scheduler, const GArray *demands, GString *text);

/* Called on the coordinator while tasks run. Each receives `context`. */
typedef struct SchedulerCallbacks {
    /* `task` is about to start on the node `host_name`. Writes its request to `request`, which is empty on entry. */
    void (*serialise_task)(void *context, const Task *task, const char *host_name, GString *request);
    /* `status` is TASK_SUCCEEDED or TASK_FAILED. A task whose dependency failed fails without having started.
       It may call scheduler_add_task. Returning a status other than STATUS_OK ends the run. */
    Status (*on_task_finished)(void *context, const Task *task, TaskStatus status, const GString *reply, Error *err);
    /* Called several times a second. */
    void (*on_timer)(void *context);
    /* Called when no reply is pending, and again without delay if it sets *made_progress. It must return quickly. */
    Status (*on_idle)(void *context, bool *made_progress, Error *err);
    void *context;
} SchedulerCallbacks;

/* Queues `task`, whose resources scheduler_check_request must accept. Coordinator only. */
void scheduler_add_task(Scheduler *scheduler, Task task);
/* Makes scheduler_run_tasks stop early enough for a task to use `grace_seconds` before DISCOSWEEP_END_TIME, the end of
   the batch allocation in seconds since the epoch. Does nothing if that is not set. Coordinator only. */
void scheduler_reserve_grace_period(Scheduler *scheduler, double grace_seconds);
/* Gives each node one read-only copy of `shared_data`, and runs tasks until none is left. Returns STATUS_STOPPED, with
   no message, after a stop signal on any rank. No worker is running when it returns. Coordinator only; call it at most
   once. */
[[nodiscard]] Status scheduler_run_tasks(Scheduler *scheduler, const ArrayMap *shared_data,
                                         const SchedulerCallbacks *callbacks, Error *err);
/* Makes scheduler_run_remote_rank return `status` on the other ranks, and frees `scheduler`. Coordinator only. */
void scheduler_shut_down(Scheduler *scheduler, Status status);

/* Executes the coordinator's tasks until it shuts down. Frees `scheduler`, and returns the coordinator's status. */
[[nodiscard]] Status scheduler_run_remote_rank(Scheduler *scheduler);

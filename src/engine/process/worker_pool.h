/* The workers of one rank. Each occupies a slot, starts with the slot's first task, and is replaced if it exits.

   A process that a worker forks inherits its socket. The slot is not free until all of them have exited, so a program
   can use its grace period, and has released its GPU before another job gets it. */
#pragma once

#include "engine/process/fork_server.h"
#include "engine/process/worker_allocation.h"

typedef struct WorkerPool WorkerPool;

/* Borrows `fork_server` and takes ownership of `shared_data_descriptor`, the file that each worker maps. */
WorkerPool *worker_pool_new(const ForkServer *fork_server, size_t slot_count, int shared_data_descriptor);
/* Kills the workers, and waits for the processes that they forked. */
void worker_pool_free(WorkerPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkerPool, worker_pool_free)

/* Sends `request`, which must not be empty, to the worker of the idle slot `slot_index`. If the slot has none, starts
   one with `allocation`. `timeout_seconds` is 0 for no timeout. worker_pool_wait_for_reply reports any failure. */
void worker_pool_start_task(WorkerPool *pool, size_t slot_index, const GString *request, double timeout_seconds,
                            const WorkerAllocation *allocation);
/* Kills the worker of the idle slot `slot_index`. When the slot is free, worker_pool_wait_for_reply reports an empty
   successful reply. */
void worker_pool_stop_worker(WorkerPool *pool, size_t slot_index);
/* Returns whether every slot has a task. */
bool worker_pool_is_full(const WorkerPool *pool);
/* Sleeps until a task finishes, a signal arrives or `timeout_seconds` elapse. If a task has finished, timed out or
   lost its worker, sets *slot_index, *status and `reply`, and returns true. */
[[nodiscard]] bool worker_pool_wait_for_reply(WorkerPool *pool, double timeout_seconds, size_t *slot_index,
                                              TaskStatus *status, GString *reply);

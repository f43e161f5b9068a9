/* The event loop of every rank but 0, which relays requests to its workers and their replies to the coordinator. */
#include "engine/process/signals.h"
#include "engine/process/worker_pool.h"
#include "engine/scheduler/rank_message.h"
#include "engine/scheduler/scheduler_private.h"
#include "engine/scheduler/shared_data.h"

/* While every slot has a task, only MESSAGE_STOP_WORKERS can arrive, so polling can be infrequent. */
constexpr double FULL_POOL_POLL_INTERVAL_SECONDS = 0.05;

/* Returns false if no worker replies within the timeout. `workers` may be nullptr. */
static bool forward_reply(Communicator *communicator, WorkerPool *workers, double timeout_seconds, GString *reply)
{
    if (!workers) {
        g_usleep((gulong)(timeout_seconds * G_USEC_PER_SEC));
        return false;
    }
    if (worker_pool_is_full(workers))
        timeout_seconds = FULL_POOL_POLL_INTERVAL_SECONDS;
    size_t slot_index;
    TaskStatus status;
    if (!worker_pool_wait_for_reply(workers, timeout_seconds, &slot_index, &status, reply))
        return false;
    RankMessage message = {.type = MESSAGE_TASK_FINISHED, .slot_index = (uint32_t)slot_index, .task_status = status};
    if (status == TASK_SUCCEEDED || !signals_is_stop_requested()) /* the signal may have caused the failure */
        rank_message_send(communicator, COORDINATOR_RANK, message, reply);
    return true;
}

static void notify_coordinator(Communicator *communicator, RankMessageType type)
{
    rank_message_send(communicator, COORDINATOR_RANK, (RankMessage){.type = type}, nullptr);
}

Status scheduler_run_remote_rank(Scheduler *scheduler)
{
    Communicator *communicator = scheduler->communicator;
    g_autoptr(GString) buffer = g_string_new(nullptr);
    WorkerPool *workers = nullptr;
    RankMessage message = {};
    bool has_reported_signal = false;
    double backoff_seconds = 0;
    while (message.type != MESSAGE_SHUT_DOWN) {
        if (workers && signals_is_stop_requested() && !has_reported_signal) {
            notify_coordinator(communicator, MESSAGE_STOP_SIGNAL_RECEIVED);
            has_reported_signal = true;
        }
        size_t source_rank;
        if (!rank_message_receive(communicator, &source_rank, &message, buffer)) {
            bool has_forwarded = forward_reply(communicator, workers, backoff_seconds, buffer);
            backoff_seconds = has_forwarded ? 0 : communicator_get_backoff_seconds(backoff_seconds);
        } else if (message.type == MESSAGE_RECEIVE_SHARED_DATA) {
            workers = worker_pool_new(&scheduler->fork_server, scheduler->local_slot_count,
                                      shared_data_broadcast_file(communicator, -1));
            backoff_seconds = 0;
        } else if (message.type == MESSAGE_START_TASK) {
            worker_pool_start_task(workers, message.slot_index, buffer, message.timeout_seconds, &message.allocation);
            backoff_seconds = 0;
        } else if (message.type == MESSAGE_STOP_WORKER) {
            worker_pool_stop_worker(workers, message.slot_index);
            backoff_seconds = 0;
        } else if (message.type == MESSAGE_STOP_WORKERS) {
            g_clear_pointer(&workers, worker_pool_free);
            notify_coordinator(communicator, MESSAGE_WORKERS_STOPPED);
        }
    }
    scheduler_free(scheduler);
    return message.run_status;
}

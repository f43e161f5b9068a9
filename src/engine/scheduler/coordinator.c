/* The event loop of rank 0, which dispatches tasks to the idle worker slots of every rank, including its own. */
#include <signal.h>

#include "core/base/clock.h"
#include "engine/process/signals.h"
#include "engine/process/worker_pool.h"
#include "engine/scheduler/placement.h"
#include "engine/scheduler/rank_message.h"
#include "engine/scheduler/scheduler_private.h"
#include "engine/scheduler/shared_data.h"

constexpr double TIMER_INTERVAL_SECONDS = 0.1;

typedef struct Coordinator {
    Scheduler *scheduler;
    const SchedulerCallbacks *callbacks;
    WorkerPool *local_workers;
    size_t rank_count;
    size_t pending_reply_count; /* slots that are busy or stopping */
    size_t stopped_rank_count;  /* remote ranks that have sent MESSAGE_WORKERS_STOPPED */
    GString *buffer;            /* the current request or reply */
    Status status;              /* of the first error, whose message is in `err` */
    Error *err;
} Coordinator;

void scheduler_add_task(Scheduler *scheduler, Task task)
{
    task.resources = scheduler_register_request(scheduler, task.resources);
    task_queue_push(scheduler->queue, task);
}

void scheduler_shut_down(Scheduler *scheduler, Status status)
{
    rank_message_send_to_remote_ranks(scheduler->communicator,
                                      (RankMessage){.type = MESSAGE_SHUT_DOWN, .run_status = status});
    scheduler_free(scheduler);
}

/* The reply of `task` is in coordinator->buffer. */
static void complete_task(Coordinator *coordinator, const Task *task, TaskStatus task_status)
{
    const SchedulerCallbacks *callbacks = coordinator->callbacks;
    const GString *reply = coordinator->buffer;
    /* A failure during shutdown is not recorded, because the shutdown may have caused it. */
    if (task_status != TASK_SUCCEEDED && (coordinator->status != STATUS_OK || signals_is_stop_requested()))
        return;
    task_queue_mark_finished(coordinator->scheduler->queue, task->id,
                             task_status == TASK_SUCCEEDED ? nullptr : reply->str);
    Error err = {};
    Status status = task_status == TASK_FATAL_ERROR
                        ? RUNTIME_ERROR(&err, "%s", reply->str)
                        : callbacks->on_task_finished(callbacks->context, task, task_status, reply, &err);
    if (status != STATUS_OK && coordinator->status == STATUS_OK) {
        coordinator->status = status;
        *coordinator->err = err;
    }
}

static void start_task(Coordinator *coordinator, const WorkerSlot *slot)
{
    GString *request = g_string_truncate(coordinator->buffer, 0);
    coordinator->callbacks->serialise_task(coordinator->callbacks->context, &slot->task, slot->node->name, request);
    RankMessage message = {.type = MESSAGE_START_TASK,
                           .slot_index = (uint32_t)slot->slot_index,
                           .timeout_seconds = slot->task.timeout_seconds,
                           .allocation = cluster_get_allocation(coordinator->scheduler->cluster, slot)};
    if (slot->rank->rank == COORDINATOR_RANK)
        worker_pool_start_task(coordinator->local_workers, slot->slot_index, request, message.timeout_seconds,
                               &message.allocation);
    else
        rank_message_send(coordinator->scheduler->communicator, slot->rank->rank, message, request);
}

static void stop_worker(const Coordinator *coordinator, const WorkerSlot *slot)
{
    RankMessage message = {.type = MESSAGE_STOP_WORKER, .slot_index = (uint32_t)slot->slot_index};
    if (slot->rank->rank == COORDINATOR_RANK)
        worker_pool_stop_worker(coordinator->local_workers, slot->slot_index);
    else
        rank_message_send(coordinator->scheduler->communicator, slot->rank->rank, message, nullptr);
}

static void handle_task_reply(Coordinator *coordinator, WorkerSlot *slot, TaskStatus status)
{
    coordinator->pending_reply_count--;
    if (slot->state == SLOT_STOPPING) {
        worker_slot_release(slot);
    } else {
        placement_mark_task_finished(slot);
        complete_task(coordinator, &slot->task, status);
    }
}

/* Returns false if nothing can start on `node` now. */
static bool dispatch_to_node(Coordinator *coordinator, Node *node)
{
    TaskQueue *queue = coordinator->scheduler->queue;
    WorkerSlot *slot = placement_select_slot(node, queue);
    if (!slot)
        return false;
    coordinator->pending_reply_count++;
    const char *dependency_error = task_queue_get_dependency_error(queue, &slot->task);
    if (slot->state == SLOT_STOPPING) {
        stop_worker(coordinator, slot);
    } else if (dependency_error) {
        g_string_printf(coordinator->buffer, "dependency failed: %s", dependency_error);
        handle_task_reply(coordinator, slot, TASK_FAILED);
    } else {
        start_task(coordinator, slot);
    }
    return true;
}

/* Each pass gives every node one task, so that a small number of tasks is distributed over the nodes. */
static void dispatch_tasks(Coordinator *coordinator)
{
    const GPtrArray *nodes = coordinator->scheduler->cluster->nodes;
    for (bool has_dispatched = true; has_dispatched;) {
        has_dispatched = false;
        for (size_t i = 0; i < nodes->len && coordinator->status == STATUS_OK; i++)
            has_dispatched |= dispatch_to_node(coordinator, nodes->pdata[i]);
    }
}

static void request_stop(Coordinator *coordinator)
{
    if (coordinator->status == STATUS_OK)
        coordinator->status = STATUS_STOPPED;
}

/* Handles one message from a remote rank. Returns false if none is pending. */
static bool receive_rank_message(Coordinator *coordinator)
{
    size_t source_rank;
    RankMessage message;
    if (!rank_message_receive(coordinator->scheduler->communicator, &source_rank, &message, coordinator->buffer))
        return false;
    if (message.type == MESSAGE_TASK_FINISHED)
        handle_task_reply(coordinator,
                          cluster_get_slot(coordinator->scheduler->cluster, source_rank, message.slot_index),
                          message.task_status);
    else if (message.type == MESSAGE_WORKERS_STOPPED)
        coordinator->stopped_rank_count++;
    else if (message.type == MESSAGE_STOP_SIGNAL_RECEIVED)
        request_stop(coordinator);
    return true;
}

/* Handles one reply from a worker of this rank. Returns false if none arrives within `timeout_seconds`. */
static bool receive_local_reply(Coordinator *coordinator, double timeout_seconds)
{
    size_t slot_index;
    TaskStatus status;
    if (!worker_pool_wait_for_reply(coordinator->local_workers, timeout_seconds, &slot_index, &status,
                                    coordinator->buffer))
        return false;
    handle_task_reply(coordinator, cluster_get_slot(coordinator->scheduler->cluster, COORDINATOR_RANK, slot_index),
                      status);
    return true;
}

static void run_event_loop(Coordinator *coordinator)
{
    const SchedulerCallbacks *callbacks = coordinator->callbacks;
    bool has_remote_ranks = coordinator->rank_count > 1;
    double backoff_seconds = 0, next_timer_seconds = 0;
    bool made_progress = false;
    dispatch_tasks(coordinator);
    while (coordinator->pending_reply_count && coordinator->status == STATUS_OK) {
        /* A local reply ends the sleep, but an MPI message does not, so remote ranks require polling. */
        double sleep_seconds = has_remote_ranks ? backoff_seconds : TIMER_INTERVAL_SECONDS;
        bool has_received = receive_rank_message(coordinator);
        has_received |= receive_local_reply(coordinator, has_received || made_progress ? 0 : sleep_seconds);
        made_progress = has_received;
        if (!has_received)
            coordinator->status = callbacks->on_idle(callbacks->context, &made_progress, coordinator->err);
        backoff_seconds = made_progress ? 0 : communicator_get_backoff_seconds(backoff_seconds);
        if (clock_get_seconds() > coordinator->scheduler->stop_time) {
            log_notice("Stopping, so that programs get their termination_grace_period before the allocation ends.");
            raise(SIGUSR1);
        }
        if (signals_is_stop_requested())
            request_stop(coordinator);
        if (clock_get_seconds() > next_timer_seconds) {
            callbacks->on_timer(callbacks->context);
            next_timer_seconds = clock_get_seconds() + TIMER_INTERVAL_SECONDS;
        }
        if (has_received)
            dispatch_tasks(coordinator);
    }
}

/* Replies that are already in transit are still handled. */
static void stop_all_workers(Coordinator *coordinator)
{
    constexpr gulong POLL_INTERVAL_US = 200;
    rank_message_send_to_remote_ranks(coordinator->scheduler->communicator,
                                      (RankMessage){.type = MESSAGE_STOP_WORKERS});
    while (receive_local_reply(coordinator, 0))
        ;
    g_clear_pointer(&coordinator->local_workers, worker_pool_free);
    while (coordinator->stopped_rank_count + 1 < coordinator->rank_count)
        if (!receive_rank_message(coordinator))
            g_usleep(POLL_INTERVAL_US);
}

Status scheduler_run_tasks(Scheduler *scheduler, const ArrayMap *shared_data, const SchedulerCallbacks *callbacks,
                           Error *err)
{
    int descriptor;
    TRY(shared_data_create_file(shared_data, &descriptor, err));
    rank_message_send_to_remote_ranks(scheduler->communicator, (RankMessage){.type = MESSAGE_RECEIVE_SHARED_DATA});
    descriptor = shared_data_broadcast_file(scheduler->communicator, descriptor);

    g_autoptr(GString) buffer = g_string_new(nullptr);
    Coordinator coordinator = {
        .scheduler = scheduler,
        .callbacks = callbacks,
        .local_workers = worker_pool_new(&scheduler->fork_server, scheduler->local_slot_count, descriptor),
        .rank_count = scheduler_get_rank_count(scheduler),
        .buffer = buffer,
        .err = err,
    };
    run_event_loop(&coordinator);
    stop_all_workers(&coordinator);
    return coordinator.status;
}

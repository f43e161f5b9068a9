#include "engine/process/worker_pool.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "engine/process/packet.h"
#include "engine/process/worker.h"

typedef struct PoolSlot {
    pid_t worker_pid;        /* 0 if the slot has no worker */
    int socket;              /* -1 once the worker and the processes that it forked have exited */
    double timeout_seconds;  /* of the current task */
    double deadline_seconds; /* on the monotonic clock; INFINITY if there is none */
    char *deferred_reply;    /* reported, with deferred_status, once `socket` is -1; or nullptr */
    TaskStatus deferred_status;
} PoolSlot;

struct WorkerPool {
    const ForkServer *fork_server;
    int shared_data_descriptor;
    size_t slot_count, busy_slot_count;
    PoolSlot *slots;
    struct pollfd *poll_entries; /* one for each slot; `fd` is its socket while the slot is busy, and otherwise -1 */
};

WorkerPool *worker_pool_new(const ForkServer *fork_server, size_t slot_count, int shared_data_descriptor)
{
    WorkerPool *pool = g_new(WorkerPool, 1);
    *pool = (WorkerPool){.fork_server = fork_server,
                         .shared_data_descriptor = shared_data_descriptor,
                         .slot_count = slot_count,
                         .slots = g_new(PoolSlot, slot_count),
                         .poll_entries = g_new(struct pollfd, slot_count)};
    for (size_t i = 0; i < slot_count; i++) {
        pool->slots[i] = (PoolSlot){.socket = -1, .deadline_seconds = INFINITY};
        pool->poll_entries[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    }
    return pool;
}

/* Returns the worker's wait status, or -1 if there is no worker or the fork server has exited. */
static int kill_worker(const WorkerPool *pool, PoolSlot *slot)
{
    int wait_status = slot->worker_pid ? fork_server_kill_worker(pool->fork_server, slot->worker_pid) : -1;
    slot->worker_pid = 0;
    slot->deadline_seconds = INFINITY;
    return wait_status;
}

/* Discards one packet, or closes the socket if no process has its other end open. Blocks until either is possible. */
static void drain_socket(PoolSlot *slot)
{
    char first_byte;
    if (packet_receive(slot->socket, &first_byte, 1))
        return;
    close(slot->socket);
    slot->socket = -1;
}

static void wait_until_drained(PoolSlot *slot)
{
    while (slot->socket >= 0)
        drain_socket(slot);
}

void worker_pool_free(WorkerPool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < pool->slot_count; i++)
        kill_worker(pool, &pool->slots[i]);
    for (size_t i = 0; i < pool->slot_count; i++) {
        wait_until_drained(&pool->slots[i]);
        g_free(pool->slots[i].deferred_reply);
    }
    close(pool->shared_data_descriptor);
    g_free(pool->slots);
    g_free(pool->poll_entries);
    g_free(pool);
}

/* Takes ownership of `reply`. */
static void defer_reply(PoolSlot *slot, TaskStatus status, char *reply)
{
    slot->deferred_status = status;
    slot->deferred_reply = reply;
}

static void spawn_worker(const WorkerPool *pool, PoolSlot *slot, const WorkerAllocation *allocation,
                         const GString *request)
{
    pid_t pid = fork_server_spawn_worker(pool->fork_server, pool->shared_data_descriptor, &slot->socket);
    if (pid < 0) {
        const char *cause = g_strerror(errno);
        defer_reply(slot, TASK_FATAL_ERROR,
                    g_strdup_printf("cannot start a worker process on %s: %s; run the command again, with a lower "
                                    "--workers if a resource limit was reached",
                                    g_get_host_name(), cause));
        return;
    }
    slot->worker_pid = pid;
    if (!packet_send(slot->socket, allocation, sizeof *allocation) ||
        !packet_send(slot->socket, request->str, request->len))
        kill(pid, SIGKILL); /* worker_pool_wait_for_reply reports its exit */
}

static void mark_slot_busy(WorkerPool *pool, size_t slot_index)
{
    pool->busy_slot_count++;
    pool->poll_entries[slot_index].fd = pool->slots[slot_index].socket;
}

void worker_pool_start_task(WorkerPool *pool, size_t slot_index, const GString *request, double timeout_seconds,
                            const WorkerAllocation *allocation)
{
    PoolSlot *slot = &pool->slots[slot_index];
    if (slot->worker_pid && !packet_send(slot->socket, request->str, request->len)) { /* it exited while idle */
        kill_worker(pool, slot);
        wait_until_drained(slot);
    }
    if (!slot->worker_pid)
        spawn_worker(pool, slot, allocation, request);
    slot->timeout_seconds = timeout_seconds;
    slot->deadline_seconds = timeout_seconds > 0 ? clock_get_seconds() + timeout_seconds : INFINITY;
    mark_slot_busy(pool, slot_index);
}

void worker_pool_stop_worker(WorkerPool *pool, size_t slot_index)
{
    kill_worker(pool, &pool->slots[slot_index]);
    defer_reply(&pool->slots[slot_index], TASK_SUCCEEDED, g_strdup(""));
    mark_slot_busy(pool, slot_index);
}

bool worker_pool_is_full(const WorkerPool *pool)
{
    return pool->busy_slot_count == pool->slot_count;
}

/* Returns false, and defers a failure, if the worker has exited or aborted. */
static bool read_reply(const WorkerPool *pool, PoolSlot *slot, TaskStatus *status, GString *reply)
{
    if (!packet_receive_string(slot->socket, MAX_WORKER_PACKET_BYTES, reply)) {
        int wait_status = kill_worker(pool, slot);
        /* The kernel kills the workers of a fork server that has exited. */
        g_autofree char *description = child_process_describe_exit(wait_status < 0 ? SIGKILL : wait_status);
        defer_reply(slot, TASK_FAILED, g_strconcat("the worker process ", description, nullptr));
        return false;
    }
    uint8_t reply_type = (uint8_t)reply->str[0];
    g_string_erase(reply, 0, 1);
    if (reply_type == WORKER_REPLY_ABORTED) {
        kill_worker(pool, slot);
        defer_reply(slot, TASK_FAILED, g_strdup(reply->str));
        return false;
    }
    *status = (TaskStatus)reply_type;
    return true;
}

/* If the task of `slot` has ended, sets *status and `reply` and returns true. */
static bool collect_reply(const WorkerPool *pool, PoolSlot *slot, bool is_readable, TaskStatus *status, GString *reply)
{
    if (slot->deferred_reply) {
        if (is_readable)
            drain_socket(slot);
        if (slot->socket >= 0)
            return false;
        *status = slot->deferred_status;
        g_string_assign(reply, slot->deferred_reply);
        g_clear_pointer(&slot->deferred_reply, g_free);
        return true;
    }
    if (is_readable)
        return read_reply(pool, slot, status, reply);
    if (isfinite(slot->deadline_seconds) && clock_get_seconds() > slot->deadline_seconds) {
        kill_worker(pool, slot);
        defer_reply(slot, TASK_FAILED,
                    g_strdup_printf("exceeded the time_limit of %g s and was killed", slot->timeout_seconds));
    }
    return false;
}

bool worker_pool_wait_for_reply(WorkerPool *pool, double timeout_seconds, size_t *slot_index, TaskStatus *status,
                                GString *reply)
{
    struct timespec timeout = {(time_t)timeout_seconds, (long)(fmod(timeout_seconds, 1) * 1e9)};
    if (ppoll(pool->poll_entries, pool->slot_count, &timeout, nullptr) < 0)
        return false;
    for (*slot_index = 0; *slot_index < pool->slot_count; ++*slot_index) {
        PoolSlot *slot = &pool->slots[*slot_index];
        struct pollfd *poll_entry = &pool->poll_entries[*slot_index];
        if (collect_reply(pool, slot, poll_entry->revents != 0, status, reply)) {
            poll_entry->fd = -1;
            slot->deadline_seconds = INFINITY;
            pool->busy_slot_count--;
            return true;
        }
    }
    return false;
}

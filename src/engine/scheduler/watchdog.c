#include "engine/scheduler/watchdog.h"

#include <signal.h>
#include <unistd.h>

#include "core/base/error.h"
#include "engine/process/environment.h"

constexpr guint64 HEARTBEAT_INTERVAL_US = G_USEC_PER_SEC / 2;
constexpr guint64 DEFAULT_TIMEOUT_SECONDS = 60;

typedef enum HeartbeatTag : int { HEARTBEAT_REGULAR, HEARTBEAT_LAST } HeartbeatTag;

struct Watchdog {
    MPI_Comm ranks;
    int previous_rank, next_rank;
    guint64 timeout_seconds;
    bool has_previous_rank_stopped;
    GMutex *mpi_lock;
    GAsyncQueue *stop_requests;
    GThread *thread;
};

static void send_heartbeat(const Watchdog *watchdog, HeartbeatTag tag)
{
    MPI_Request request;
    MPI_Isend(nullptr, 0, MPI_BYTE, watchdog->next_rank, tag, watchdog->ranks, &request);
    MPI_Request_free(&request);
}

/* Returns whether any heartbeat has arrived from the previous rank. */
static bool receive_heartbeats(Watchdog *watchdog)
{
    constexpr int MAX_EMPTY_PROBES = 4;
    bool has_received = false;
    for (int empty_probe_count = 0, is_pending; empty_probe_count < MAX_EMPTY_PROBES;) {
        MPI_Status status;
        MPI_Iprobe(watchdog->previous_rank, MPI_ANY_TAG, watchdog->ranks, &is_pending, &status);
        if (is_pending) {
            MPI_Recv(nullptr, 0, MPI_BYTE, watchdog->previous_rank, status.MPI_TAG, watchdog->ranks, MPI_STATUS_IGNORE);
            watchdog->has_previous_rank_stopped |= status.MPI_TAG == HEARTBEAT_LAST;
            has_received = true;
        } else {
            empty_probe_count++;
        }
    }
    return has_received;
}

/* Does not block on the lock, which the main thread may hold in a call that waits for the dead rank. */
static bool try_exchange_heartbeats(Watchdog *watchdog)
{
    constexpr int MAX_ATTEMPTS = 50;
    constexpr gulong RETRY_INTERVAL_US = 200;
    for (int i = 0; i < MAX_ATTEMPTS; i++) {
        if (g_mutex_trylock(watchdog->mpi_lock)) {
            send_heartbeat(watchdog, HEARTBEAT_REGULAR);
            bool has_received = receive_heartbeats(watchdog);
            g_mutex_unlock(watchdog->mpi_lock);
            return has_received;
        }
        g_usleep(RETRY_INTERVAL_US);
    }
    return false;
}

/* The timeout counts heartbeat intervals, not wall-clock time, so suspension by SLURM does not trigger it. */
static void *monitor_heartbeats(void *context)
{
    Watchdog *watchdog = context;
    guint64 timeout_seconds = watchdog->timeout_seconds;
    for (guint64 elapsed_us = 0; elapsed_us < timeout_seconds * G_USEC_PER_SEC; elapsed_us += HEARTBEAT_INTERVAL_US) {
        if (g_async_queue_timeout_pop(watchdog->stop_requests, HEARTBEAT_INTERVAL_US))
            return nullptr;
        if (try_exchange_heartbeats(watchdog) || watchdog->has_previous_rank_stopped)
            elapsed_us = 0;
    }
    log_notice("discosweep: no heartbeat from rank %d for %" G_GUINT64_FORMAT
               " s, so the run is aborted; finished jobs "
               "are saved, and the same command resumes the run",
               watchdog->previous_rank, timeout_seconds);
    signal(SIGALRM, SIG_DFL);
    alarm(10); /* MPI_Abort may wait for the dead rank */
    MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
    _exit(STATUS_FAILED);
}

Watchdog *watchdog_start(MPI_Comm ranks, GMutex *mpi_lock)
{
    int rank, rank_count;
    MPI_Comm_rank(ranks, &rank);
    MPI_Comm_size(ranks, &rank_count);
    guint64 timeout_seconds = environment_get_count("DISCOSWEEP_RANK_TIMEOUT");
    Watchdog *watchdog = g_new(Watchdog, 1);
    *watchdog = (Watchdog){.ranks = ranks,
                           .previous_rank = (rank + rank_count - 1) % rank_count,
                           .next_rank = (rank + 1) % rank_count,
                           .timeout_seconds = timeout_seconds ? timeout_seconds : DEFAULT_TIMEOUT_SECONDS,
                           .mpi_lock = mpi_lock,
                           .stop_requests = g_async_queue_new()};
    watchdog->thread = g_thread_new("dsweep-watchdog", monitor_heartbeats, watchdog);
    return watchdog;
}

/* MPI requires every message to be received before MPI_Finalize. The barrier keeps each rank calling MPI, and so
   transmitting, until every rank has received its last heartbeat. */
static void drain_heartbeats(Watchdog *watchdog)
{
    constexpr gulong POLL_INTERVAL_US = 1000;
    guint64 max_poll_count = watchdog->timeout_seconds * G_USEC_PER_SEC / POLL_INTERVAL_US, poll_count = 0;
    send_heartbeat(watchdog, HEARTBEAT_LAST);
    for (; !watchdog->has_previous_rank_stopped && poll_count < max_poll_count; poll_count++)
        if (!receive_heartbeats(watchdog))
            g_usleep(POLL_INTERVAL_US);
    MPI_Request barrier;
    MPI_Ibarrier(watchdog->ranks, &barrier);
    for (int is_complete = 0; !is_complete && poll_count < max_poll_count; poll_count++) {
        g_usleep(POLL_INTERVAL_US);
        MPI_Test(&barrier, &is_complete, MPI_STATUS_IGNORE);
    }
}

void watchdog_stop(Watchdog *watchdog)
{
    if (!watchdog)
        return;
    g_async_queue_push(watchdog->stop_requests, watchdog);
    g_thread_join(watchdog->thread);
    drain_heartbeats(watchdog);
    g_async_queue_unref(watchdog->stop_requests);
    g_free(watchdog);
}

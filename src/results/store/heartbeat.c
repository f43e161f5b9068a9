#include "results/store/heartbeat.h"

#include <fcntl.h>
#include <glib.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr guint64 UPDATE_INTERVAL_US = G_USEC_PER_SEC;

struct Heartbeat {
    int descriptor;
    GAsyncQueue *stop_requests;
    GThread *thread;
};

static void *update_modification_time(void *context)
{
    const Heartbeat *heartbeat = context;
    while (!g_async_queue_timeout_pop(heartbeat->stop_requests, UPDATE_INTERVAL_US))
        futimens(heartbeat->descriptor, nullptr);
    return nullptr;
}

Heartbeat *heartbeat_start(int descriptor)
{
    Heartbeat *heartbeat = g_new(Heartbeat, 1);
    *heartbeat = (Heartbeat){.descriptor = descriptor, .stop_requests = g_async_queue_new()};
    heartbeat->thread = g_thread_try_new("dsweep-lock", update_modification_time, heartbeat, nullptr);
    return heartbeat;
}

void heartbeat_stop(Heartbeat *heartbeat)
{
    if (!heartbeat)
        return;
    g_async_queue_push(heartbeat->stop_requests, heartbeat);
    if (heartbeat->thread)
        g_thread_join(heartbeat->thread);
    g_async_queue_unref(heartbeat->stop_requests);
    g_free(heartbeat);
}

/* Returns seconds since the epoch, or NAN if there is no file. Opening it bypasses the attribute cache of NFS. */
static double read_modification_time(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NAN;
    struct stat metadata = {};
    fstat(descriptor, &metadata);
    close(descriptor);
    return (double)metadata.st_mtim.tv_sec + 1e-9 * (double)metadata.st_mtim.tv_nsec;
}

bool heartbeat_is_active(const char *path)
{
    constexpr double MAX_CLOCK_SKEW_SECONDS = 120;
    constexpr int POLL_COUNT = 50;
    constexpr gulong POLL_INTERVAL_US = UPDATE_INTERVAL_US / 5;
    double initial_time = read_modification_time(path);
    bool is_recent = (double)g_get_real_time() * 1e-6 - initial_time < MAX_CLOCK_SKEW_SECONDS;
    for (int i = 0; is_recent && i < POLL_COUNT; i++) {
        g_usleep(POLL_INTERVAL_US);
        double time = read_modification_time(path);
        if (time != initial_time)
            return !isnan(time);
    }
    return false;
}

#include "engine/process/worker.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/files.h"
#include "engine/process/packet.h"
#include "engine/process/worker_allocation.h"

/* The handler of g_error, which GLib calls for a failed allocation and we call for programming errors. It must not
   allocate. */
static void report_abort(const char *, GLogLevelFlags, const char *message, void *socket)
{
    char packet[1024];
    const char *allocation_failure = strstr(message, "failed to allocate");
    int size = snprintf(packet, sizeof packet, "%c%s%s", WORKER_REPLY_ABORTED,
                        allocation_failure ? "out of memory: " : "", allocation_failure ? allocation_failure : message);
    _exit(packet_send(*(int *)socket, packet, MIN((size_t)size, sizeof packet - 1)) ? 1 : 2);
}

/* The out-of-memory killer should select a worker, and not the rank that records the worker's failure. */
static void maximise_oom_score()
{
    int descriptor = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    (void)file_write_all(descriptor, "1000", 4);
    close(descriptor);
}

/* Keeps freed memory in the heap, so that the next task reuses its pages without page faults. */
static void retain_freed_memory()
{
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

void worker_serve_requests(int socket, int shared_data_descriptor, TaskHandler *handler, void *handler_context)
{
    constexpr GLogLevelFlags ABORT_LEVELS = G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION;
    prctl(PR_SET_NAME, "dsweep-worker");
    maximise_oom_score();
    g_log_set_handler(nullptr, ABORT_LEVELS, report_abort, &socket);
    g_log_set_handler("GLib", ABORT_LEVELS, report_abort, &socket);
    retain_freed_memory();
    WorkerAllocation allocation;
    if (!packet_receive(socket, &allocation, sizeof allocation))
        _exit(EXIT_SUCCESS);
    worker_allocation_apply(&allocation);

    ArrayMap *shared_data = array_map_load_mapped(shared_data_descriptor);
    if (!shared_data)
        g_error("failed to allocate address space for the shared data");
    close(shared_data_descriptor);
    GString *request = g_string_new(nullptr), *reply = g_string_new(nullptr);
    while (packet_receive_string(socket, MAX_WORKER_PACKET_BYTES, request)) {
        TaskStatus status = handler(handler_context, shared_data, request, g_string_truncate(reply, 0));
        g_string_prepend_c(g_string_truncate(reply, MAX_TASK_MESSAGE_BYTES), (char)status);
        if (!packet_send(socket, reply->str, reply->len))
            break;
    }
    _exit(EXIT_SUCCESS);
}

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/string_util.h"
#include "engine/scheduler/communicator_private.h"
#include "engine/scheduler/launcher.h"

constexpr int MESSAGE_TAG = 0;

typedef struct PendingSend {
    MPI_Request request;
    void *bytes;
} PendingSend;

static void finalise_mpi()
{
    constexpr unsigned TIMEOUT_SECONDS = 120; /* MPI_Finalize waits for every rank, and one may have died */
    signal(SIGALRM, SIG_DFL);
    alarm(TIMEOUT_SECONDS);
    MPI_Finalize();
}

static bool is_initialising_mpi;

/* MPICH exits from MPI_Init if it does not support the launcher's interface. */
static void report_failed_initialisation()
{
    Error err;
    if (!is_initialising_mpi ||
        launcher_check_rank_count(launcher_detect(), 1, communicator_get_mpi_version(), &err) == STATUS_OK)
        return;
    if (*err.message)
        log_notice("discosweep: %s", err.message);
    _exit(STATUS_BAD_INPUT);
}

static void join_mpi_job(Communicator *communicator, bool is_mpi_initialised)
{
    int thread_level;
    if (!is_mpi_initialised) {
        atexit(report_failed_initialisation);
        is_initialising_mpi = true;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_level);
        is_initialising_mpi = false;
        atexit(finalise_mpi);
    }
    MPI_Query_thread(&thread_level);
    MPI_Comm heartbeat_ranks;
    MPI_Comm_dup(MPI_COMM_WORLD, &communicator->world);
    MPI_Comm_dup(MPI_COMM_WORLD, &heartbeat_ranks);
    MPI_Comm_rank(communicator->world, &communicator->rank);
    MPI_Comm_size(communicator->world, &communicator->rank_count);
    MPI_Comm_split_type(communicator->world, MPI_COMM_TYPE_SHARED, communicator->rank, MPI_INFO_NULL,
                        &communicator->node_ranks);
    MPI_Allreduce(&communicator->rank, &communicator->node_id, 1, MPI_INT, MPI_MIN, communicator->node_ranks);
    if (communicator->rank_count > 1 && thread_level >= MPI_THREAD_SERIALIZED)
        communicator->watchdog = watchdog_start(heartbeat_ranks, &communicator->mpi_lock);
}

Status communicator_open(Communicator **communicator, Error *err)
{
    int is_mpi_initialised;
    MPI_Initialized(&is_mpi_initialised);
    const char *mpi_version = communicator_get_mpi_version();
    Launcher launcher = is_mpi_initialised ? (Launcher){} : launcher_detect();
    Communicator *new_communicator = g_new(Communicator, 1);
    *new_communicator = (Communicator){.has_launcher = is_mpi_initialised || launcher.name,
                                       .rank_count = 1,
                                       .pending_sends = g_array_new(false, false, sizeof(PendingSend))};
    g_mutex_init(&new_communicator->mpi_lock);
    if (is_mpi_initialised || (launcher.supports_mpi && launcher.task_count != 1))
        join_mpi_job(new_communicator, is_mpi_initialised);
    Status status =
        launcher_check_rank_count(launcher, communicator_get_rank_count(new_communicator), mpi_version, err);
    if (status == STATUS_OK)
        *communicator = new_communicator;
    else
        communicator_close(new_communicator);
    return status;
}

void communicator_close(Communicator *communicator)
{
    for (size_t i = 0; i < communicator->pending_sends->len; i++) {
        PendingSend *send = &g_array_index(communicator->pending_sends, PendingSend, i);
        communicator_wait_for_request(communicator, &send->request);
        g_free(send->bytes);
    }
    watchdog_stop(communicator->watchdog);
    g_array_unref(communicator->pending_sends);
    g_mutex_clear(&communicator->mpi_lock);
    g_free(communicator);
}

bool communicator_has_launcher(const Communicator *communicator)
{
    return communicator->has_launcher;
}

size_t communicator_get_rank(const Communicator *communicator)
{
    return (size_t)communicator->rank;
}

size_t communicator_get_rank_count(const Communicator *communicator)
{
    return (size_t)communicator->rank_count;
}

size_t communicator_get_node_id(const Communicator *communicator)
{
    return (size_t)communicator->node_id;
}

const char *communicator_get_mpi_version()
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    g_auto(GStrv) words = g_regex_split_simple("\\s+", version, G_REGEX_RAW, 0); /* MPICH aligns its text */
    return string_list_join((StringList)words, " ");
}

void communicator_wait_for_request(Communicator *communicator, MPI_Request *request)
{
    constexpr int TESTS_PER_SLEEP = 20; /* a large transfer makes progress only during MPI_Test */
    double sleep_seconds = 0;
    for (int is_complete = 0, test_count = 1; !is_complete; test_count++) {
        WITH_MPI_LOCK(communicator, MPI_Test(request, &is_complete, MPI_STATUS_IGNORE));
        if (!is_complete && test_count % TESTS_PER_SLEEP == 0) {
            sleep_seconds = communicator_get_backoff_seconds(sleep_seconds);
            g_usleep((gulong)(sleep_seconds * G_USEC_PER_SEC));
        }
    }
}

static void free_completed_sends(Communicator *communicator)
{
    for (guint i = communicator->pending_sends->len; i--;) {
        PendingSend *send = &g_array_index(communicator->pending_sends, PendingSend, i);
        int is_complete;
        WITH_MPI_LOCK(communicator, MPI_Test(&send->request, &is_complete, MPI_STATUS_IGNORE));
        if (is_complete) {
            g_free(send->bytes);
            g_array_remove_index_fast(communicator->pending_sends, i);
        }
    }
}

void communicator_send(Communicator *communicator, size_t destination_rank, const void *bytes, size_t size)
{
    GArray *sends =
        g_array_append_vals(communicator->pending_sends, &(PendingSend){.bytes = g_memdup2(bytes, size)}, 1);
    PendingSend *send = &g_array_index(sends, PendingSend, sends->len - 1);
    WITH_MPI_LOCK(communicator, MPI_Isend(send->bytes, (int)size, MPI_BYTE, (int)destination_rank, MESSAGE_TAG,
                                          communicator->world, &send->request));
}

bool communicator_receive(Communicator *communicator, size_t *source_rank, GString *message)
{
    constexpr int PROBE_COUNT = 2; /* the first probe may only move the message into MPI's queue */
    if (communicator->rank_count == 1)
        return false;
    free_completed_sends(communicator);
    int is_pending = 0, size;
    MPI_Status status;
    for (int i = 0; i < PROBE_COUNT && !is_pending; i++)
        WITH_MPI_LOCK(communicator, MPI_Iprobe(MPI_ANY_SOURCE, MESSAGE_TAG, communicator->world, &is_pending, &status));
    if (!is_pending)
        return false;
    WITH_MPI_LOCK(communicator, MPI_Get_count(&status, MPI_BYTE, &size));
    g_string_set_size(message, (size_t)size);
    WITH_MPI_LOCK(communicator, MPI_Recv(message->str, size, MPI_BYTE, status.MPI_SOURCE, MESSAGE_TAG,
                                         communicator->world, MPI_STATUS_IGNORE));
    *source_rank = (size_t)status.MPI_SOURCE;
    return true;
}

GPtrArray *communicator_gather(Communicator *communicator, GBytes *bytes)
{
    GPtrArray *gathered = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (communicator->rank_count == 1) {
        g_ptr_array_add(gathered, g_bytes_ref(bytes));
        return gathered;
    }
    size_t source_count = communicator->rank == 0 ? (size_t)communicator->rank_count : 0;
    g_autofree int *sizes = g_new0(int, source_count + 1), *offsets = g_new0(int, source_count + 1);
    int size = (int)g_bytes_get_size(bytes);
    WITH_MPI_LOCK(communicator, MPI_Gather(&size, 1, MPI_INT, sizes, 1, MPI_INT, 0, communicator->world));
    for (size_t i = 0; i < source_count; i++)
        offsets[i + 1] = offsets[i] + sizes[i];
    g_autofree char *buffer = g_malloc((size_t)offsets[source_count] + 1);
    WITH_MPI_LOCK(communicator, MPI_Gatherv(g_bytes_get_data(bytes, nullptr), size, MPI_BYTE, buffer, sizes, offsets,
                                            MPI_BYTE, 0, communicator->world));
    for (size_t i = 0; i < source_count; i++)
        g_ptr_array_add(gathered, g_bytes_new(buffer + offsets[i], (size_t)sizes[i]));
    return gathered;
}

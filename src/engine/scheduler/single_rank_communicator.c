/* The communicator of a build without MPI, which has one rank. It replaces the Makefile's MPI_SOURCES. */
#include "engine/scheduler/communicator.h"
#include "engine/scheduler/launcher.h"
#include "engine/scheduler/shared_data.h"

/* What an opaque Communicator points to in this build. */
typedef struct SingleRankState {
    bool has_launcher;
} SingleRankState;

Status communicator_open(Communicator **communicator, Error *err)
{
    Launcher launcher = launcher_detect();
    TRY(launcher_require_single_task(launcher, err));
    *communicator = g_memdup2(&(SingleRankState){.has_launcher = launcher.name}, sizeof(SingleRankState));
    return STATUS_OK;
}

void communicator_close(Communicator *communicator)
{
    g_free(communicator);
}

bool communicator_has_launcher(const Communicator *communicator)
{
    return ((const SingleRankState *)communicator)->has_launcher;
}

size_t communicator_get_rank(const Communicator *)
{
    return 0;
}

size_t communicator_get_rank_count(const Communicator *)
{
    return 1;
}

size_t communicator_get_node_id(const Communicator *)
{
    return 0;
}

const char *communicator_get_mpi_version()
{
    return "no MPI";
}

void communicator_send(Communicator *, size_t destination_rank, const void *, size_t)
{
    g_error("destination_rank is %zu, but there is no other rank", destination_rank);
}

bool communicator_receive(Communicator *, size_t *, GString *)
{
    return false;
}

GPtrArray *communicator_gather(Communicator *, GBytes *bytes)
{
    GPtrArray *gathered = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(gathered, g_bytes_ref(bytes));
    return gathered;
}

int shared_data_broadcast_file(Communicator *, int descriptor)
{
    return descriptor;
}

/* The MPI implementation of shared_data_broadcast_file. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "engine/scheduler/communicator_private.h"
#include "engine/scheduler/shared_data.h"

[[noreturn]] static void abort_on_storage_error()
{
    Error err;
    Status status = shared_data_set_storage_error(&err);
    log_notice("discosweep: %s", err.message);
    MPI_Abort(MPI_COMM_WORLD, (int)status);
    _exit((int)status);
}

static void broadcast_bytes(Communicator *communicator, MPI_Comm group, void *bytes, size_t size)
{
    MPI_Request request;
    WITH_MPI_LOCK(communicator, MPI_Ibcast(bytes, (int)size, MPI_BYTE, 0, group, &request));
    communicator_wait_for_request(communicator, &request);
}

/* Copies the file from the first rank of `group` to the ranks whose `descriptor` is -1. Returns this rank's copy. */
static int copy_file(Communicator *communicator, MPI_Comm group, int descriptor)
{
    constexpr size_t CHUNK_BYTES = 4 << 20;
    bool has_file = descriptor >= 0;
    if (!has_file && (descriptor = shared_data_create_empty_file()) < 0)
        abort_on_storage_error();
    uint64_t file_size = has_file ? (uint64_t)lseek(descriptor, 0, SEEK_END) : 0;
    broadcast_bytes(communicator, group, &file_size, sizeof file_size);
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    for (uint64_t offset = 0; offset < file_size; offset += CHUNK_BYTES) {
        size_t chunk_size = MIN(CHUNK_BYTES, file_size - offset);
        if (has_file && pread(descriptor, chunk, chunk_size, (off_t)offset) != (ssize_t)chunk_size)
            abort_on_storage_error();
        broadcast_bytes(communicator, group, chunk, chunk_size);
        if (!has_file && !file_write_all(descriptor, chunk, chunk_size))
            abort_on_storage_error();
    }
    return descriptor;
}

/* Opens the file of the node's first rank through /proc. Returns -1 if that fails, as it does between containers. */
static int open_node_copy(Communicator *communicator, MPI_Comm node_ranks, int descriptor)
{
    struct {
        pid_t pid;
        int descriptor;
        struct stat metadata;
    } original = {.pid = getpid(), .descriptor = descriptor};
    if (descriptor >= 0)
        fstat(descriptor, &original.metadata);
    broadcast_bytes(communicator, node_ranks, &original, sizeof original);
    if (descriptor >= 0)
        return descriptor;
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", original.pid, original.descriptor);
    struct stat metadata;
    bool is_same_file = stat(path, &metadata) == 0 && metadata.st_ino == original.metadata.st_ino &&
                        metadata.st_dev == original.metadata.st_dev;
    return is_same_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static bool is_true_on_any_rank(Communicator *communicator, MPI_Comm group, bool condition)
{
    int result = condition;
    MPI_Request request;
    WITH_MPI_LOCK(communicator, MPI_Iallreduce(MPI_IN_PLACE, &result, 1, MPI_INT, MPI_MAX, group, &request));
    communicator_wait_for_request(communicator, &request);
    return result;
}

int shared_data_broadcast_file(Communicator *communicator, int descriptor)
{
    if (communicator->rank_count == 1)
        return descriptor;
    MPI_Comm node_ranks = communicator->node_ranks, node_leaders;
    bool is_node_leader = communicator->node_id == communicator->rank;
    WITH_MPI_LOCK(communicator, MPI_Comm_split(communicator->world, is_node_leader, communicator->rank, &node_leaders));
    if (is_node_leader)
        descriptor = copy_file(communicator, node_leaders, descriptor);
    descriptor = open_node_copy(communicator, node_ranks, descriptor);
    if (is_true_on_any_rank(communicator, node_ranks, descriptor < 0))
        descriptor = copy_file(communicator, node_ranks, descriptor);
    WITH_MPI_LOCK(communicator, MPI_Comm_free(&node_leaders));
    return descriptor;
}

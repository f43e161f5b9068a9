/* Initialisation, queries and clean-up. The event loops are in coordinator.c and remote_rank.c. */
#include <math.h>

#include "core/base/clock.h"
#include "engine/process/environment.h"
#include "engine/process/signals.h"
#include "engine/process/topology.h"
#include "engine/scheduler/rank_message.h"
#include "engine/scheduler/scheduler_private.h"

/* Collective. Returns the cluster on the coordinator, and nullptr on the other ranks. */
static Cluster *gather_cluster(Communicator *communicator, const Topology *topology, size_t slot_count)
{
    RankDescription description = {communicator_get_node_id(communicator), slot_count};
    g_autoptr(GBytes) description_bytes = g_bytes_new(&description, sizeof description);
    g_autoptr(GBytes) topology_bytes = topology_serialise(topology);
    g_autoptr(GPtrArray) all_descriptions = communicator_gather(communicator, description_bytes);
    g_autoptr(GPtrArray) all_topologies = communicator_gather(communicator, topology_bytes);
    if (communicator_get_rank(communicator) != COORDINATOR_RANK)
        return nullptr;
    g_autofree RankDescription *ranks = g_new(RankDescription, all_descriptions->len);
    GPtrArray *topologies = g_ptr_array_new_with_free_func((GDestroyNotify)topology_free);
    for (size_t rank = 0; rank < all_descriptions->len; rank++) {
        ranks[rank] = *(const RankDescription *)g_bytes_get_data(all_descriptions->pdata[rank], nullptr);
        g_ptr_array_add(topologies, topology_deserialise(all_topologies->pdata[rank]));
    }
    return cluster_new(ranks, topologies);
}

Status scheduler_init(size_t worker_count, TaskHandler *handler, void *handler_context, Scheduler **scheduler,
                      Error *err)
{
    signals_install_handlers();
    ForkServer fork_server = {};
    Communicator *communicator;
    Status status = fork_server_start(handler, handler_context, &fork_server, err);
    g_autoptr(Topology) topology = topology_detect();
    if (status == STATUS_OK)
        status = communicator_open(&communicator, err);
    if (status != STATUS_OK) {
        fork_server_stop(&fork_server);
        signals_restore_handlers();
        return status;
    }
    if (!worker_count)
        worker_count = communicator_has_launcher(communicator) ? 1 : topology_count_available_cpus(topology);
    *scheduler = g_new(Scheduler, 1);
    **scheduler = (Scheduler){.fork_server = fork_server,
                              .communicator = communicator,
                              .local_slot_count = worker_count,
                              .cluster = gather_cluster(communicator, topology, worker_count),
                              .stop_time = INFINITY,
                              .queue = task_queue_new()};
    return STATUS_OK;
}

void scheduler_free(Scheduler *scheduler)
{
    fork_server_stop(&scheduler->fork_server);
    communicator_close(scheduler->communicator);
    task_queue_free(scheduler->queue);
    cluster_free(scheduler->cluster);
    g_free(scheduler);
    signals_restore_handlers();
}

bool scheduler_is_coordinator(const Scheduler *scheduler)
{
    return communicator_get_rank(scheduler->communicator) == COORDINATOR_RANK;
}

size_t scheduler_get_worker_count(const Scheduler *scheduler)
{
    size_t worker_count = 0;
    for (size_t i = 0; i < scheduler->cluster->nodes->len; i++)
        worker_count += ((const Node *)scheduler->cluster->nodes->pdata[i])->slot_count;
    return worker_count;
}

size_t scheduler_get_rank_count(const Scheduler *scheduler)
{
    return communicator_get_rank_count(scheduler->communicator);
}

ResourceRequest scheduler_register_request(Scheduler *scheduler, ResourceRequest request)
{
    return cluster_register_request(scheduler->cluster, request);
}

Status scheduler_check_request(const Scheduler *scheduler, ResourceRequest request, Error *err)
{
    return cluster_check_request(scheduler->cluster, request, err);
}

bool scheduler_has_gpus(const Scheduler *scheduler)
{
    return cluster_has_gpus(scheduler->cluster);
}

void scheduler_reserve_grace_period(Scheduler *scheduler, double grace_seconds)
{
    constexpr double EXIT_SECONDS = 60; /* for the ranks to exit, and the batch script to requeue itself */
    size_t end_time = environment_get_count("DISCOSWEEP_END_TIME");
    if (!end_time)
        return;
    double remaining_seconds = (double)end_time - (double)g_get_real_time() * 1e-6;
    if (remaining_seconds > grace_seconds + EXIT_SECONDS)
        scheduler->stop_time = clock_get_seconds() + remaining_seconds - grace_seconds - EXIT_SECONDS;
    else
        log_notice(
            "The allocation ends in %.0f s, too soon to allow for a termination_grace_period of %g s; raise --time.",
            remaining_seconds, grace_seconds);
}

void scheduler_append_placement(const Scheduler *scheduler, const GArray *demands, GString *text)
{
    placement_summary_append(scheduler->cluster->nodes, demands, text);
}

const char *scheduler_get_mpi_version()
{
    return communicator_get_mpi_version();
}

/* The nodes of a run, as the coordinator sees them. */
#pragma once

#include "engine/process/worker_allocation.h"
#include "engine/scheduler/node.h"

typedef struct Cluster {
    GPtrArray *nodes;           /* Node */
    GPtrArray *topologies;      /* Topology, for each rank */
    GPtrArray *slots_by_rank;   /* for each rank, a GPtrArray of its WorkerSlots */
    bool has_declared_requests; /* set by cluster_register_request */
    bool has_gpu_requests;      /* likewise */
} Cluster;

/* One rank's description of itself. */
typedef struct RankDescription {
    uint64_t node_id; /* equal for the ranks of one node, and less than the number of ranks */
    uint64_t slot_count;
} RankDescription;

/* `ranks` and `topologies` have an element for each rank. Takes ownership of `topologies`. */
Cluster *cluster_new(const RankDescription *ranks, GPtrArray *topologies);
void cluster_free(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_free)

/* Returns slot `slot_index` of `rank`. */
WorkerSlot *cluster_get_slot(const Cluster *cluster, size_t rank, size_t slot_index);
/* Returns whether any node has a GPU. */
bool cluster_has_gpus(const Cluster *cluster);
/* Returns `request` with any optional GPU decided. From then on, once any request has GPUs, tasks without a request see
   none. */
ResourceRequest cluster_register_request(Cluster *cluster, ResourceRequest request);
/* Rejects `request` unless some node can run it. */
[[nodiscard]] Status cluster_check_request(const Cluster *cluster, ResourceRequest request, Error *err);
/* Returns the binding and devices for the worker of `slot`, which is not empty. */
WorkerAllocation cluster_get_allocation(const Cluster *cluster, const WorkerSlot *slot);

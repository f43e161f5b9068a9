#include "engine/scheduler/cluster.h"

#include "engine/scheduler/placement_summary.h"

Cluster *cluster_new(const RankDescription *ranks, GPtrArray *topologies)
{
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){.nodes = g_ptr_array_new_with_free_func((GDestroyNotify)node_free),
                         .topologies = topologies,
                         .slots_by_rank = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    size_t rank_count = topologies->len;
    g_autofree GArray **ranks_by_node = g_new0(GArray *, rank_count);
    for (size_t rank = 0; rank < rank_count; rank++) {
        GArray **node_ranks = &ranks_by_node[ranks[rank].node_id];
        if (!*node_ranks)
            *node_ranks = g_array_new(false, false, sizeof(NodeRank));
        NodeRank node_rank = {.rank = rank, .slot_count = ranks[rank].slot_count, .topology = topologies->pdata[rank]};
        g_array_append_val(*node_ranks, node_rank);
        g_ptr_array_add(cluster->slots_by_rank, g_ptr_array_new());
    }
    for (size_t node_id = 0; node_id < rank_count; node_id++) {
        g_autoptr(GArray) node_ranks = ranks_by_node[node_id];
        if (!node_ranks)
            continue;
        Node *node = node_new((const NodeRank *)node_ranks->data, node_ranks->len);
        g_ptr_array_add(cluster->nodes, node);
        for (WorkerSlot *slot = node->slots; slot != node->slots + node->slot_count; slot++)
            g_ptr_array_add(cluster->slots_by_rank->pdata[slot->rank->rank], slot);
    }
    return cluster;
}

void cluster_free(Cluster *cluster)
{
    if (!cluster)
        return;
    g_ptr_array_unref(cluster->slots_by_rank);
    g_ptr_array_unref(cluster->nodes);
    g_ptr_array_unref(cluster->topologies);
    g_free(cluster);
}

WorkerSlot *cluster_get_slot(const Cluster *cluster, size_t rank, size_t slot_index)
{
    return ((GPtrArray *)cluster->slots_by_rank->pdata[rank])->pdata[slot_index];
}

/* Returns the node with the most GPUs, and among those the most CPUs. */
static const Node *find_largest_node(const Cluster *cluster)
{
    const Node *largest = cluster->nodes->pdata[0];
    for (size_t i = 1; i < cluster->nodes->len; i++) {
        const Node *node = cluster->nodes->pdata[i];
        if (node->gpu_count != largest->gpu_count ? node->gpu_count > largest->gpu_count
                                                  : node->cpu_count > largest->cpu_count)
            largest = node;
    }
    return largest;
}

bool cluster_has_gpus(const Cluster *cluster)
{
    return find_largest_node(cluster)->gpu_count > 0;
}

ResourceRequest cluster_register_request(Cluster *cluster, ResourceRequest request)
{
    if (request.is_gpu_optional && !cluster_has_gpus(cluster))
        request.gpu_count = 0;
    request.is_gpu_optional = false;
    cluster->has_declared_requests |= request.is_declared;
    cluster->has_gpu_requests |= request.gpu_count > 0;
    return request;
}

Status cluster_check_request(const Cluster *cluster, ResourceRequest request, Error *err)
{
    for (size_t i = 0; i < cluster->nodes->len; i++)
        if (node_fill_usage(cluster->nodes->pdata[i], &(NodeUsage){}, request, 1))
            return STATUS_OK;
    const Node *node = find_largest_node(cluster);
    const char *suggestion = "lower its resources, or request a larger allocation";
    if (request.gpu_count > (double)node->gpu_count)
        suggestion = "lower gpus, or run where there are more; CUDA_VISIBLE_DEVICES lists the GPUs to use";
    else if (request.gpu_count > 1 && node->rank_count > 1 && request.cpu_count <= node->cpu_count &&
             request.memory_bytes <= node->memory_bytes)
        suggestion = "no single rank can use that many of them, so start one rank on each node";
    return INPUT_ERROR(err, "each job requests %s, but %s%s has %s; %s", placement_summary_format_request(request),
                       cluster->nodes->len > 1 ? "the largest node, " : "",
                       cluster->nodes->len > 1 ? string_intern_printf("%s,", node->name) : node->name,
                       placement_summary_format_capacity(node), suggestion);
}

WorkerAllocation cluster_get_allocation(const Cluster *cluster, const WorkerSlot *slot)
{
    const Node *node = slot->node;
    ResourceRequest request = slot->task_class->request;
    WorkerAllocation allocation = {.restricts_gpus = request.is_declared || cluster->has_gpu_requests};
    for (size_t i = 0; i < node->gpu_count; i++)
        allocation.gpu_mask |= (slot->gpu_mask >> i & 1) << slot->rank->gpu_indices[i];
    if (request.is_declared) {
        allocation.thread_count = resource_request_get_cpu_count(request);
        for (size_t i = 0; i < node->cpu_count; i++)
            if (node->cpus[i].owner == slot)
                CPU_SET(node->cpus[i].cpu.os_index, &allocation.cpus);
    } else if (cluster->has_declared_requests || slot->rank->slot_count > slot->rank->topology->bound_cpu_count) {
        allocation.cpus = node->cpu_mask; /* its rank's own CPUs may be too few, or allocated to other jobs */
    }
    return allocation;
}

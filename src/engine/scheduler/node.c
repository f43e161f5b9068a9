#include "engine/scheduler/node.h"

#include <math.h>

constexpr uint32_t MILLIONTHS_PER_GPU = 1'000'000;

static void init_slots(Node *node)
{
    for (size_t i = 0; i < node->rank_count; i++)
        node->slot_count += node->ranks[i].slot_count;
    WorkerSlot *slot = node->slots = g_new(WorkerSlot, node->slot_count);
    for (size_t slot_index = 0; slot != node->slots + node->slot_count; slot_index++)
        for (const NodeRank *rank = node->ranks; rank != node->ranks + node->rank_count; rank++)
            if (slot_index < rank->slot_count)
                *slot++ = (WorkerSlot){.node = node, .rank = rank, .slot_index = slot_index};
}

static int compare_by_logical_index(const void *a, const void *b)
{
    return (int)((const Cpu *)a)->logical_index - (int)((const Cpu *)b)->logical_index;
}

/* Runs that share a machine should not all bind their jobs to its first CPUs, so the order starts where the kernel put
   this process. An even index keeps the two threads of a core adjacent. */
static size_t choose_first_cpu_index(const GArray *cpus)
{
    uint32_t current_cpu = (uint32_t)sched_getcpu();
    for (size_t i = 0; i < cpus->len; i++)
        if (g_array_index(cpus, Cpu, i).os_index == current_cpu)
            return i - i % 2;
    return 0;
}

static void init_cpus(Node *node)
{
    g_autoptr(GArray) cpus = g_array_new(false, false, sizeof(Cpu));
    double node_limit = 0, rank_limit_sum = 0;
    for (size_t i = 0; i < node->rank_count; i++) {
        const Topology *topology = node->ranks[i].topology;
        node_limit = fmax(node_limit, topology->node_cpu_limit);
        rank_limit_sum += topology->rank_cpu_limit;
        for (size_t j = 0; j < topology->cpus->len; j++) {
            Cpu cpu = g_array_index(topology->cpus, Cpu, j);
            if (!CPU_ISSET(cpu.os_index, &node->cpu_mask))
                g_array_append_val(cpus, cpu);
            CPU_SET(cpu.os_index, &node->cpu_mask);
        }
    }
    g_array_sort(cpus, compare_by_logical_index);
    size_t available_count = (size_t)fmin(cpus->len, fmin(node_limit, rank_limit_sum));
    size_t first_index = choose_first_cpu_index(cpus);
    node->cpu_count = MAX(available_count, node->slot_count);
    node->cpus = g_new(NodeCpu, node->cpu_count);
    for (size_t i = 0; i < node->cpu_count; i++)
        node->cpus[i] = (NodeCpu){.cpu = g_array_index(cpus, Cpu, (first_index + i) % cpus->len)};
}

static void init_gpus(Node *node)
{
    const char *identities[MAX_GPU_COUNT] = {};
    for (NodeRank *rank = node->ranks; rank != node->ranks + node->rank_count; rank++) {
        GpuDevices gpus = rank->topology->gpus;
        for (size_t i = 0; i < string_list_get_count(gpus.names); i++) {
            const char *identity = string_intern_printf("%s/%s", gpus.scope, gpus.names[i]);
            size_t gpu_index = 0;
            while (gpu_index < node->gpu_count && g_strcmp0(identities[gpu_index], identity) != 0)
                gpu_index++;
            if (gpu_index == MAX_GPU_COUNT)
                continue;
            identities[gpu_index] = identity;
            node->gpu_count = MAX(node->gpu_count, gpu_index + 1);
            rank->gpu_mask |= UINT64_C(1) << gpu_index;
            rank->gpu_indices[gpu_index] = (uint8_t)i;
        }
    }
}

Node *node_new(const NodeRank *ranks, size_t rank_count)
{
    Node *node = g_new(Node, 1);
    *node = (Node){.name = ranks->topology->node_name,
                   .rank_count = rank_count,
                   .memory_bytes = ranks->topology->memory_bytes,
                   .ranks = g_memdup2(ranks, rank_count * sizeof *ranks)};
    init_slots(node);
    init_cpus(node);
    init_gpus(node);
    return node;
}

void node_free(Node *node)
{
    if (!node)
        return;
    g_free(node->ranks);
    g_free(node->slots);
    g_free(node->cpus);
    g_free(node);
}

/* Returns the part of each of its devices that `request` uses. */
static uint32_t get_gpu_millionths(ResourceRequest request)
{
    return (uint32_t)(fmin(request.gpu_count, 1) * MILLIONTHS_PER_GPU + 1e-3);
}

/* Returns the bit of a device in `candidate_mask` that has `millionths` free, or 0. */
static uint64_t select_gpu(const Node *node, const NodeUsage *usage, uint32_t millionths, uint64_t candidate_mask,
                           bool packs_gpus)
{
    uint64_t best_bit = 0;
    uint32_t best_usage = 0;
    for (size_t i = 0; i < node->gpu_count; i++) {
        uint32_t used = usage->gpu_millionths[i];
        bool is_better = !best_bit || (packs_gpus ? used > best_usage : used < best_usage);
        if ((candidate_mask >> i & 1) && used + millionths <= MILLIONTHS_PER_GPU && is_better) {
            best_bit = UINT64_C(1) << i;
            best_usage = used;
        }
    }
    return best_bit;
}

bool node_add_to_usage(const Node *node, NodeUsage *usage, ResourceRequest request, uint64_t candidate_gpu_mask,
                       bool packs_gpus, uint64_t *gpu_mask)
{
    size_t cpu_count = resource_request_get_cpu_count(request);
    if (usage->slot_count == node->slot_count || usage->cpu_count + cpu_count > node->cpu_count ||
        usage->memory_bytes + request.memory_bytes > node->memory_bytes || request.gpu_count > MAX_GPU_COUNT)
        return false;
    uint32_t millionths = get_gpu_millionths(request);
    *gpu_mask = 0;
    for (size_t i = 0; i < (size_t)ceil(request.gpu_count); i++) {
        uint64_t bit = select_gpu(node, usage, millionths, candidate_gpu_mask & ~*gpu_mask, packs_gpus);
        if (!bit)
            return false;
        *gpu_mask |= bit;
    }
    usage->slot_count++;
    usage->cpu_count += cpu_count;
    usage->memory_bytes += floor(request.memory_bytes); /* sums of integers are exact */
    for (size_t i = 0; i < node->gpu_count; i++)
        usage->gpu_millionths[i] += *gpu_mask >> i & 1 ? millionths : 0;
    return true;
}

void node_remove_from_usage(NodeUsage *usage, const WorkerSlot *slot)
{
    ResourceRequest request = slot->task_class->request;
    usage->slot_count--;
    usage->cpu_count -= resource_request_get_cpu_count(request);
    usage->memory_bytes -= floor(request.memory_bytes);
    for (size_t i = 0; i < slot->node->gpu_count; i++)
        usage->gpu_millionths[i] -= slot->gpu_mask >> i & 1 ? get_gpu_millionths(request) : 0;
}

size_t node_fill_usage(const Node *node, NodeUsage *usage, ResourceRequest request, size_t max_count)
{
    size_t count = 0;
    uint64_t gpu_mask;
    for (const NodeRank *rank = node->ranks; rank != node->ranks + node->rank_count; rank++)
        for (size_t i = 0; i < rank->slot_count && count < max_count &&
                           node_add_to_usage(node, usage, request, rank->gpu_mask, true, &gpu_mask);
             i++)
            count++;
    return count;
}

/* Returns the index of the first CPU of the first NUMA domain that has `cpu_count` free CPUs, or 0 if none has. */
static size_t find_numa_domain(const Node *node, size_t cpu_count)
{
    size_t start_index = 0, free_count = 0;
    for (size_t i = 0; i < node->cpu_count; i++) {
        if (node->cpus[i].cpu.numa_index != node->cpus[start_index].cpu.numa_index) {
            start_index = i;
            free_count = 0;
        }
        free_count += !node->cpus[i].owner;
        if (free_count == cpu_count)
            return start_index;
    }
    return 0;
}

/* An unbound job only counts towards node->usage, since the kernel moves it to whichever CPU is free. */
static void assign_cpus(Node *node, const WorkerSlot *slot, size_t cpu_count)
{
    cpu_set_t assigned_mask = {};
    size_t start_index = find_numa_domain(node, cpu_count);
    for (int allows_duplicates = 0; allows_duplicates < 2; allows_duplicates++) {
        for (size_t i = 0; i < node->cpu_count && cpu_count; i++) {
            NodeCpu *entry = &node->cpus[(start_index + i) % node->cpu_count];
            if (!entry->owner && (allows_duplicates || !CPU_ISSET(entry->cpu.os_index, &assigned_mask))) {
                CPU_SET(entry->cpu.os_index, &assigned_mask);
                entry->owner = slot;
                cpu_count--;
            }
        }
    }
}

bool worker_slot_allocate(WorkerSlot *slot, TaskClass *task_class, bool packs_gpus)
{
    Node *node = slot->node;
    if (!node_add_to_usage(node, &node->usage, task_class->request, slot->rank->gpu_mask, packs_gpus, &slot->gpu_mask))
        return false;
    slot->state = SLOT_IDLE;
    slot->task_class = task_class;
    if (task_class->request.is_declared)
        assign_cpus(node, slot, resource_request_get_cpu_count(task_class->request));
    return true;
}

void worker_slot_release(WorkerSlot *slot)
{
    Node *node = slot->node;
    node_remove_from_usage(&node->usage, slot);
    for (size_t i = 0; i < node->cpu_count; i++)
        if (node->cpus[i].owner == slot)
            node->cpus[i].owner = nullptr;
    slot->state = SLOT_EMPTY;
}

/* The worker slots, CPUs, memory and GPUs of all the ranks on one node, and their allocation to workers. */
#pragma once

#include "engine/process/topology.h"
#include "engine/scheduler/task_queue.h"

typedef enum SlotState : uint8_t {
    SLOT_EMPTY,    /* it has no worker. In every other state, the worker's resources are allocated. */
    SLOT_IDLE,     /* a persistent process may still occupy them */
    SLOT_BUSY,     /* it is running `task` */
    SLOT_STOPPING, /* it was idle, and is being terminated to release them */
} SlotState;

typedef struct NodeRank {
    size_t rank, slot_count;
    const Topology *topology;
    /* Set by node_new. */
    uint64_t gpu_mask;                  /* the node's GPUs that this rank can use */
    uint8_t gpu_indices[MAX_GPU_COUNT]; /* for each of them, its index in topology->gpus.names */
} NodeRank;

typedef struct Node Node;

typedef struct WorkerSlot {
    Node *node;
    const NodeRank *rank;
    size_t slot_index; /* in that rank's WorkerPool */
    SlotState state;
    TaskClass *task_class; /* whose request is allocated */
    uint64_t gpu_mask;     /* of the node's GPUs */
    Task task;             /* the running task, or the previous one */
} WorkerSlot;

/* Amounts of a node's resources that are in use. */
typedef struct NodeUsage {
    size_t slot_count, cpu_count;
    double memory_bytes;
    uint32_t gpu_millionths[MAX_GPU_COUNT];
} NodeUsage;

/* A CPU occurs several times if there are more worker slots than CPUs. */
typedef struct NodeCpu {
    Cpu cpu;
    const WorkerSlot *owner; /* nullptr if it is free */
} NodeCpu;

struct Node {
    const char *name;
    size_t rank_count, slot_count, cpu_count, gpu_count;
    double memory_bytes;
    NodeRank *ranks;
    WorkerSlot *slots; /* every rank's first slot precedes any rank's second */
    NodeCpu *cpus;
    cpu_set_t cpu_mask; /* of all its ranks */
    NodeUsage usage;
    size_t busy_slot_count;
};

/* Copies `ranks`, and borrows their topologies. */
Node *node_new(const NodeRank *ranks, size_t rank_count);
void node_free(Node *node);

/* Adds `request` to `usage` if it fits, and sets *gpu_mask to its devices, which are among `candidate_gpu_mask`. A
   fraction of a GPU gets the least used device, or the most used one on which it fits if `packs_gpus`. */
[[nodiscard]] bool node_add_to_usage(const Node *node, NodeUsage *usage, ResourceRequest request,
                                     uint64_t candidate_gpu_mask, bool packs_gpus, uint64_t *gpu_mask);
/* Removes the resources of `slot` from `usage`. */
void node_remove_from_usage(NodeUsage *usage, const WorkerSlot *slot);
/* Adds up to `max_count` copies of `request` to `usage`, and returns how many fitted. */
size_t node_fill_usage(const Node *node, NodeUsage *usage, ResourceRequest request, size_t max_count);

/* Allocates the request of `task_class` to the empty `slot`, which becomes idle. Returns false if it does not fit. */
[[nodiscard]] bool worker_slot_allocate(WorkerSlot *slot, TaskClass *task_class, bool packs_gpus);
/* Frees the resources of `slot`, which becomes empty. */
void worker_slot_release(WorkerSlot *slot);

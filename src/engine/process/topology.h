/* The processors, memory and GPUs that one rank may use. */
#pragma once

#include "engine/process/gpu_devices.h"

/* A hardware thread. */
typedef struct Cpu {
    uint32_t os_index;      /* as in an affinity mask */
    uint32_t logical_index; /* adjacent values share a core or a cache */
    uint32_t numa_index;
} Cpu;

typedef struct Topology {
    const char *node_name;  /* interned */
    GArray *cpus;           /* Cpu: those on which the rank's workers may run */
    size_t bound_cpu_count; /* in the rank's own affinity mask, which mpirun may have made smaller than `cpus` */
    double node_cpu_limit;  /* from SLURM and control groups, for all the node's ranks together; or INFINITY */
    double rank_cpu_limit;  /* from SLURM's --cpus-per-task; or INFINITY */
    double memory_bytes;    /* for all the node's ranks together */
    GpuDevices gpus;
} Topology;

/* Returns the topology of this process, which the caller frees. It modifies the environment temporarily, so call it
   before any thread starts. */
Topology *topology_detect();
void topology_free(Topology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, topology_free)

/* Returns the number of CPUs that the rank may keep busy if it is alone on its node. */
size_t topology_count_available_cpus(const Topology *topology);

/* Returns `topology` in serialised form. The caller frees the result. */
GBytes *topology_serialise(const Topology *topology);
/* The inverse of topology_serialise. The caller frees the result. */
Topology *topology_deserialise(GBytes *bytes);

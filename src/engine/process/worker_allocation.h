/* The CPUs and GPUs of a worker. They are fixed for its lifetime, and the programs that it starts inherit them. */
#pragma once

#include <sched.h>
#include <stdint.h>

/* A zeroed struct leaves the worker as it inherited from its rank. */
typedef struct WorkerAllocation {
    cpu_set_t cpus;      /* its affinity mask, unless this is empty */
    size_t thread_count; /* for OpenMP, BLAS and similar libraries, unless this is 0 */
    bool restricts_gpus;
    uint64_t gpu_mask; /* bit i selects name i of gpu_devices_detect on the worker's rank */
} WorkerAllocation;

/* Sets the affinity mask and environment of this process. */
void worker_allocation_apply(const WorkerAllocation *allocation);
/* Sets OMP_NUM_THREADS and its equivalents in other libraries to `value`. Those that are set already change only if
   `overwrites`. */
void worker_allocation_set_thread_variables(const char *value, bool overwrites);

#include "engine/process/worker_allocation.h"

#include "engine/process/gpu_devices.h"

void worker_allocation_set_thread_variables(const char *value, bool overwrites)
{
    static const char *const VARIABLES[] = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
                                            "NUMEXPR_NUM_THREADS", "RAYON_NUM_THREADS"};
    for (size_t i = 0; i < G_N_ELEMENTS(VARIABLES); i++)
        g_setenv(VARIABLES[i], value, overwrites);
}

void worker_allocation_apply(const WorkerAllocation *allocation)
{
    if (CPU_COUNT(&allocation->cpus)) /* the kernel removes any CPU that this rank's control group excludes */
        sched_setaffinity(0, sizeof allocation->cpus, &allocation->cpus);
    if (allocation->thread_count)
        worker_allocation_set_thread_variables(string_intern_printf("%zu", allocation->thread_count), true);
    if (allocation->restricts_gpus)
        gpu_devices_restrict_to_mask(allocation->gpu_mask);
}

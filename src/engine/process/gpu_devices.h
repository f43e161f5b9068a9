/* The GPUs that this process may use, and the variables through which CUDA and ROCm select them. No driver is loaded.
 */
#pragma once

#include <stdint.h>

#include "core/base/string_util.h"

constexpr size_t MAX_GPU_COUNT = 64;

typedef struct GpuDevices {
    StringList names;  /* indices or UUIDs, as the variable lists them */
    bool uses_rocm;    /* the names are values of ROCR_VISIBLE_DEVICES, and not of CUDA_VISIBLE_DEVICES */
    const char *scope; /* a control group renumbers the devices, so names are comparable only within one scope */
} GpuDevices;

/* Returns the GPUs that CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES lists. If neither is set, returns those whose
   device files are accessible. The strings are interned. */
GpuDevices gpu_devices_detect();
/* Sets the variables so that child processes see only the devices of gpu_devices_detect whose bits are in `mask`. */
void gpu_devices_restrict_to_mask(uint64_t mask);

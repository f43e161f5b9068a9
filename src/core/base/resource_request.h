/* What a job occupies on its node while it runs. */
#pragma once

#include <stddef.h>

/* A zeroed struct is the request of a built-in job: one CPU, to which it is not bound. */
typedef struct ResourceRequest {
    bool is_declared;     /* the job is bound to its CPUs, and sees only its own GPUs */
    bool is_gpu_optional; /* gpu_count becomes 0 if the run has no GPU */
    size_t cpu_count;     /* hardware threads; 0 means 1 */
    double gpu_count;     /* an integer, or a fraction of one device */
    double memory_bytes;  /* reserved, but not enforced */
} ResourceRequest;

/* Returns the number of CPUs of `request`, which is at least 1. */
static inline size_t resource_request_get_cpu_count(ResourceRequest request)
{
    return request.cpu_count ? request.cpu_count : 1;
}

/* The limits that Linux control groups, of version 1 or 2, set on this process. */
#pragma once

/* Each is the minimum over the process's group and all its ancestors, or INFINITY if none has a limit. */
typedef struct ControlGroupLimits {
    double cpu_count; /* the CPU quota divided by its period */
    double memory_bytes;
} ControlGroupLimits;

/* Reads /proc/self/cgroup and /sys/fs/cgroup under `root_directory`, which is "/" except in tests. */
ControlGroupLimits control_group_read_limits(const char *root_directory);

/* Describes resource requests, and how many tasks the nodes run at a time. */
#pragma once

#include "engine/scheduler/node.h"

/* Returns text such as "4 CPUs, 0.5 GPU and 16.0 GiB of memory", interned. */
const char *placement_summary_format_request(ResourceRequest request);
/* Returns the same for all the resources of `node`. */
const char *placement_summary_format_capacity(const Node *node);

/* The tasks of one model that are left to run. */
typedef struct TaskDemand {
    const char *name;
    ResourceRequest request;
    size_t task_count;
} TaskDemand;

/* Appends to `text` a paragraph for each group of identical `nodes` (Node), with a line for each distinct request of
   `demands` (TaskDemand). */
void placement_summary_append(const GPtrArray *nodes, const GArray *demands, GString *text);

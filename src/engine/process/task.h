/* The unit of work that the scheduler dispatches. The engine never interprets a task's request or reply. */
#pragma once

#include "core/base/array_map.h"
#include "core/base/resource_request.h"

constexpr size_t MAX_TASK_MESSAGE_BYTES = 60'000; /* of a request or a reply */

typedef enum TaskStatus : uint32_t {
    TASK_SUCCEEDED,
    TASK_FAILED,      /* the reply is the error message; other tasks continue */
    TASK_FATAL_ERROR, /* the reply is the error message; the run cannot continue */
} TaskStatus;

/* Executes the task that `request` describes, in a worker process, and writes the result or the error message to
   `reply`, which is empty on entry. A worker executes tasks one at a time and keeps its copy of `context` between them.
   `shared_data` is read-only and valid until the worker exits. */
typedef TaskStatus TaskHandler(void *context, const ArrayMap *shared_data, const GString *request, GString *reply);

/* The strings are compared by content. They are borrowed, and must be valid until scheduler_run_tasks returns. */
typedef struct Task {
    const char *id;
    const char *dependency_id; /* a task, added earlier, that must finish first; or nullptr */
    const char *affinity_key;  /* or nullptr; a worker runs only tasks with one key and the same resources */
    double cost;               /* tasks are dispatched in descending order of cost */
    double timeout_seconds;    /* the worker is killed and the task fails after this time; 0 for no timeout */
    ResourceRequest resources;
    void *user_data;
} Task;

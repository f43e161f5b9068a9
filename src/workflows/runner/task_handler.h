/* The worker's side of a run: trains the job or shared artifact that a TaskRequest specifies, and saves it. */
#pragma once

#include "engine/process/task.h"
#include "models/training/model_registry.h"
#include "results/store/job_writer.h"

/* The state that a worker keeps between tasks, until it exits. Set only `builtin_registry`; the worker's first task
   initialises the rest. */
typedef struct WorkerContext {
    const ModelRegistry *builtin_registry;
    ModelRegistry *registry; /* with the sweep's declarations */
    JobWriter *writer;
} WorkerContext;

/* A TaskHandler whose `context` is a WorkerContext. The reply to a successful job is its serialised JobResult. */
TaskStatus handle_task_request(void *context, const ArrayMap *shared_data, const GString *request_bytes,
                               GString *reply);

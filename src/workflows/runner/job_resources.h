/* The CPUs, GPUs and memory that the jobs of a sweep request. */
#pragma once

#include "workflows/runner/sweep_run.h"

/* Registers the request and grace period of every model of `run` with its scheduler. Rejects a request that no node can
   meet, unless that model has no job left to run. */
[[nodiscard]] Status job_resources_register_requests(const SweepRun *run, Error *err);
/* Appends the placement of the jobs that are left to `text`, if any of them declares its resources. */
void job_resources_append_placement(const SweepRun *run, GString *text);

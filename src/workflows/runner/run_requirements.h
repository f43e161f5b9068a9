/* The jobs, memory and disk space that a run requires, and the summary that reports them. */
#pragma once

#include "workflows/runner/sweep_run.h"

/* With racing, every member is an upper bound. */
typedef struct RunRequirements {
    size_t job_count, artifact_count; /* to train */
    double added_disk_bytes;          /* by which the results file grows */
    double peak_disk_bytes;           /* of free space, during the commit */
    double worker_memory_bytes;       /* of each worker */
    double node_memory_bytes;         /* of the shared data, once for each node */
} RunRequirements;

/* Returns the requirements of `run`, which is open and has not started training. */
RunRequirements run_requirements_estimate(const SweepRun *run);
/* Appends to `text` the lines that are printed at the start of a run, which are the entire output of a dry run. */
void run_requirements_append_summary(const SweepRun *run, RunRequirements requirements, GString *text);

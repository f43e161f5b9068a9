/* The list of jobs that --dry-run prints. */
#pragma once

#include <stdio.h>

#include "engine/plan/prepared_sweep.h"

/* Writes the seeds of `sweep`, and a line for each configuration with jobs in this shard: its relation, its model, the
   settings that the sweep file specifies, and its job counts. */
void job_listing_write(const PreparedSweep *sweep, FILE *output);

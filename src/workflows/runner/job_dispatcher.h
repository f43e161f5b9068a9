/* The coordinator's side of training: passes scheduled jobs to the scheduler, and records each result. */
#pragma once

#include "workflows/runner/progress.h"
#include "workflows/runner/sweep_run.h"

/* Trains the scheduled jobs of `run`, and those that its selector schedules as results arrive. Counts them in
   `progress`. A failed job is recorded in the store and is not an error. */
[[nodiscard]] Status job_dispatcher_run_jobs(SweepRun *run, Progress *progress, Error *err);

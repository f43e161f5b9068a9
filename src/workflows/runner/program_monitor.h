/* Follows the outcomes of programs' jobs. It shows each program's first error, and stops dispatching a program that has
   never succeeded and whose first jobs fail in the same way. */
#pragma once

#include "workflows/runner/sweep_run.h"

typedef struct ProgramMonitor ProgramMonitor;

/* Borrows `run`. The caller frees the result. */
ProgramMonitor *program_monitor_new(const SweepRun *run);
/* Logs the number of skipped jobs of each program. */
void program_monitor_free(ProgramMonitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProgramMonitor, program_monitor_free)

/* These ignore a `job` that is not a program's. */

/* Logs a notice the first time that a `result` of the program has unobserved reads. */
void program_monitor_record_success(ProgramMonitor *monitor, const PlannedJob *job, const JobResult *result);
/* Call it before the failure is saved. At the program's first failure it logs the end of the file `log_path`. */
void program_monitor_record_failure(ProgramMonitor *monitor, const PlannedJob *job, const char *message,
                                    const char *log_path);
/* Returns whether `job`, which is about to start, is to be skipped. */
bool program_monitor_decide_to_skip(ProgramMonitor *monitor, const PlannedJob *job);
/* Returns whether program_monitor_decide_to_skip has returned true for `job`. */
bool program_monitor_is_skipped(const ProgramMonitor *monitor, const PlannedJob *job);

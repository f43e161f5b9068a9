/* A child of a worker that runs one external command and logs its output, for one job or for many.

   If the worker is killed during a job, the supervisor sends SIGTERM to the command and waits for its grace period. It
   then kills all descendants, removes the scratch directory, and exits. */
#pragma once

#include "engine/process/child_process.h"
#include "engine/process/command.h"
#include "engine/process/scratch_directory.h"

typedef struct Supervisor {
    ChildProcess process; /* its socket becomes readable when the command exits during a job */
} Supervisor;

/* Starts the supervisor, which copies `command`. From then on `scratch_directory` is removed when the supervisor is
   stopped or the worker is killed. */
[[nodiscard]] Status supervisor_start(const CommandSpec *command, const ScratchDirectory *scratch_directory,
                                      Supervisor *supervisor, Error *err);
/* Begins a job: starts the command unless it is running, and appends its output to `log_path`. That file is created
   only if there is output, or if the command fails. */
void supervisor_begin_job(const Supervisor *supervisor, const char *log_path);
/* Waits for the command to exit, and kills its remaining descendants. Fails unless its exit status is 0. Afterwards
   only supervisor_stop may be called. */
[[nodiscard]] Status supervisor_wait_for_exit(const Supervisor *supervisor, Error *err);
/* Ends the job of a command that keeps running, and completes its log. Fails as supervisor_wait_for_exit does if the
   command has exited. */
[[nodiscard]] Status supervisor_end_job(const Supervisor *supervisor, Error *err);
/* Kills the command without a grace period, and waits for the supervisor to clean up. Accepts a zeroed struct. */
void supervisor_stop(Supervisor *supervisor);

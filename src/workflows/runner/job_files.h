/* The checkpoint and output directories of programs' jobs, after an attempt and around a run. */
#pragma once

#include "core/base/error.h"

/* For a worker, before it saves the task `task_id`: syncs its output directory, or removes it if it has no file or
   `keeps_output` is false. Sets `*has_output` to whether it remains. */
[[nodiscard]] Status job_files_sync_output(const char *results_path, const char *task_id, bool keeps_output,
                                           bool *has_output, Error *err);
/* For a worker, once the task is saved: removes its checkpoint and its metrics file. */
void job_files_remove_checkpoint(const char *results_path, const char *task_id);
/* For the coordinator, before and after the jobs run: removes the file snapshot, and the checkpoint files of every job
   that has saved nothing to resume from. */
void job_files_remove_temporaries(const char *results_path);

/* Matches the planned jobs of programs with stored ones. The files that a job reads are known only after it has run, so
   they are not part of its original id. Instead, when one of them changes, the stored job is stale, and the planned job
   gets another id. */
#pragma once

#include "workflows/runner/sweep_run.h"

/* Returns the names of the programs among `stored_inputs` (InputRecord) that were last run without `version:`. */
StringList stale_jobs_list_unversioned_programs(const GPtrArray *stored_inputs);

/* Gives each planned job of a program the ids of a stored job whose dependencies are unchanged or, if all are stale,
   unused ones. Adds the unchanged files to the run's file snapshot, and logs the changed ones. Rejects a new
   `version:` of one of `unversioned_programs` if that would keep jobs whose code has changed. */
[[nodiscard]] Status stale_jobs_update_plan(SweepRun *run, StringList unversioned_programs, Error *err);

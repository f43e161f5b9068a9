/* Finished jobs that have no predictions for a corpus that has since been added to `test_on`. */
#pragma once

#include "workflows/runner/sweep_run.h"

/* Returns the result of `job` in `store` if it has every target of the plan, and otherwise nullptr. `store` may be
   nullptr. */
const JobResult *added_targets_find_complete_job(const ResultStore *store, const PlannedJob *job);
/* Returns the result of `job` if it is incomplete and belongs to this shard, and the store or the base store has the
   weights that complete it without training. Otherwise returns nullptr. */
const JobResult *added_targets_find_predictable_job(const SweepRun *run, const PlannedJob *job);
/* Returns the number of such jobs in the plan. */
size_t added_targets_count_predictable_jobs(const SweepRun *run);
/* Predicts the missing targets of those jobs on this rank, and saves each in run->store. */
[[nodiscard]] Status added_targets_predict_all(SweepRun *run, Error *err);

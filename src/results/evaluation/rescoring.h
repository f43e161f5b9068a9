/* Applies the sweep's `threshold:` to stored predictions. No function here trains a job or writes a file. */
#pragma once

#include "results/store/result_store.h"

/* Updates the threshold and scores of the finished job `id` in memory, unless they already follow the sweep's rule. */
[[nodiscard]] Status rescoring_update_job(ResultStore *store, JobId id, Error *err);
/* The same for every finished job of `store`. */
[[nodiscard]] Status rescoring_update_all_jobs(ResultStore *store, Error *err);

/* Sets `*threshold` to the sweep's threshold for the mean probability of `jobs` (JobResult), which are up to date and
   have one binary relation. Jobs of different folds share no dev split, so theirs is the mean of their thresholds. */
[[nodiscard]] Status rescoring_find_ensemble_threshold(ResultStore *store, const GPtrArray *jobs, double *threshold,
                                                       Error *err);

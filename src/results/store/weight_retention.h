/* Applies the keep_weights policy to the jobs of a store. */
#pragma once

#include "results/store/result_store.h"

/* Tracks the seed with the highest dev F1 of each configuration, among the jobs that have weights. */
typedef struct WeightRetention WeightRetention;

/* Borrows `store`. `policy_override` applies to every job; with KEEP_WEIGHTS_UNSET each job has its own policy. */
WeightRetention *weight_retention_new(ResultStore *store, KeepWeights policy_override);
void weight_retention_free(WeightRetention *retention);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WeightRetention, weight_retention_free)

/* Drops the weights of `job`, which is in the store, or of the job that it replaces as the best seed, as its policy
   requires. The lower seed wins a tie. Call it once for each job. */
[[nodiscard]] Status weight_retention_apply_to_job(WeightRetention *retention, const JobResult *job, Error *err);
/* Does that for every job now in the store. */
[[nodiscard]] Status weight_retention_apply_to_store(WeightRetention *retention, Error *err);
/* The same, but no file changes before the commit. An override of KEEP_WEIGHTS_NONE also drops the shared arrays. */
void weight_retention_apply_in_memory(WeightRetention *retention);

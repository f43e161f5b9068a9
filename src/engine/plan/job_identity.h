/* Computes the ids of jobs, configurations and shared artifacts. Results files store them, so they must never change.
 */
#pragma once

#include "engine/plan/plan.h"

/* Returns the hash of `configuration`: the settings of `registry` that its model uses, the ids of its inputs, and the
   revisions of its model. */
uint64_t job_identity_hash_configuration(const ModelRegistry *registry, const Configuration *configuration);
/* Returns the id of the configuration with `configuration_hash` in the fold `fold_index`. */
ContentId job_identity_compute_configuration_id(uint64_t configuration_hash, uint32_t fold_index);
/* Returns the id of the job of `configuration_id` with `seed`. */
JobId job_identity_compute_job_id(ContentId configuration_id, int64_t seed);
/* Returns the id of the shared artifact of `model` for the job `spec`, which has every field except that id. */
ContentId job_identity_compute_artifact_id(const Model *model, const JobSpec *spec);

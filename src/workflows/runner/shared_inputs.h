/* Stores the groups "shared/ID/" of a sweep's shared data, such as vocabularies and initial embeddings, for `predict`.
 */
#pragma once

#include "workflows/runner/sweep_run.h"

/* Returns whether the weight file of one of them is missing or truncated, and the sweep keeps weights. */
bool shared_inputs_are_lost(const SweepRun *run);
/* Saves those that are lost. If `run` has jobs to train or a damaged shared part file, also saves those that its store
   does not have. */
[[nodiscard]] Status shared_inputs_save(SweepRun *run, Error *err);

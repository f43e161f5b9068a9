/* The implementations of JobSelector. Each borrows `plan`. */
#pragma once

#include "engine/plan/job_selector.h"

/* Returns a selector that schedules every job that is not deferred at the start. */
JobSelector *grid_selector_new(Plan *plan);

/* Returns a selector that races configurations over seeds, by successive halving. The first round runs every
   configuration with one seed. Each later round doubles the seeds, and keeps the configurations with the highest mean
   dev F1. Configurations compete only with those that have the same relation, model, fold and values of the settings
   `group_by`. A round ends only when all its jobs have finished, so decisions never depend on timing. */
JobSelector *racing_selector_new(Plan *plan, StringList group_by);

/* Returns the selector of `seed: auto`. `first_round_selector`, of which it takes ownership, runs the first
   Plan.initial_seed_count seeds. Whenever all jobs on one test set have finished, it applies the rule of
   math/stats/seed_rule.h, and may add a round of seeds to the configurations that racing has not dropped. A shard runs
   only the round after those that its base has finished. */
JobSelector *seed_selector_new(Plan *plan, JobSelector *first_round_selector, VarianceSource variance_source);

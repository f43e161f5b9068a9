/* Describes a prepared sweep in the SweepRecord that the results file stores. */
#pragma once

#include "core/schema/sweep_record.h"
#include "engine/plan/prepared_sweep.h"

/* Sets the metadata and examples of `record` from `sweep`, of which `shard` is run, and adds its data options and
   declarations. Those that only an earlier sweep had are kept, for `predict`. `record` borrows the examples. */
void sweep_description_update_record(SweepRecord *record, const PreparedSweep *sweep, Shard shard);
/* Replaces the plan and the assigned ids of `record` by those of `plan`. Requires sweep_description_update_record. */
void sweep_description_update_plan(SweepRecord *record, const Plan *plan, bool is_searching);
/* Returns a hash of everything in `record` that the stored tests depend on. */
uint64_t sweep_description_compute_hash(const SweepRecord *record);

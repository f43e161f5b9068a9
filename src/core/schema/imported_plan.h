/* The imported jobs of a sweep record. Their declarations list them. The plan does too, but only for a corpus on which
   it has no trained model, because the plan specifies the folds of each corpus and cannot be empty. */
#pragma once

#include "core/schema/sweep_record.h"

/* The model of a plan entry that only specifies a corpus and its folds, until imported_plan_update removes it. */
constexpr char PLACEHOLDER_MODEL[] = "";

/* Makes `jobs` (JobSpec) those of `declaration`, which is in `sweep`, and updates its input record. `source_path` is
   the table that they came from; nullptr keeps the recorded one. */
void imported_plan_set_jobs(SweepRecord *sweep, ModelDeclaration *declaration, GPtrArray *jobs,
                            const char *source_path);
/* Removes the placeholders and imported jobs from sweep->plan, and adds the current imported jobs of each corpus that
   is left without an entry. */
void imported_plan_update(SweepRecord *sweep);

/* Keeps the comparisons under `compare:` valid when the models of the results change. */
#pragma once

#include "core/schema/sweep_record.h"
#include "models/training/model_registry.h"

/* Removes the comparisons of `sweep` that refer to a model with no planned or imported job, and returns them as
   "A vs B". If none is left, the default family applies. */
StringList declared_comparisons_remove_unplanned(SweepRecord *sweep, const ModelRegistry *builtin_registry);

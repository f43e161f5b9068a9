/* Validates the relations of a sweep against its dataset. */
#pragma once

#include "engine/config/sweep_config.h"

/* Replaces each value of the axis `relation` of `config` by its spelling in `dataset`, which is from dataset_read. If
   the sweep specifies no relation, the values become the dataset's classes. Rejects a relation that some split has too
   few pairs to train or score. */
[[nodiscard]] Status relations_resolve_axis(SweepConfig *config, const Dataset *dataset, Error *err);

/* The configurations of a sweep: the Cartesian product of its axes, or a random search's samples from them. */
#pragma once

#include "engine/config/sweep_config.h"

/* Rejects `config` if it has more than MAX_JOB_COUNT jobs, without listing them. */
[[nodiscard]] Status grid_check_size(const SweepConfig *config, Error *err);
/* Returns a new array with one JobSpec for each configuration. Each has every setting, with the blank value where its
   model does not use one; its id, seed and fold index are unset. */
GPtrArray *grid_list_configurations(const SweepConfig *config);

/* Completes the records that were written before the ablations and the networks' `balance` existed. */
#pragma once

#include "models/training/model_registry.h"
#include "results/store/result_store.h"

/* Sets those settings to their defaults in each such job and plan entry of `store`, so that they equal the newer
   records of the same configuration. `registry` has the declarations of `store`. */
void released_settings_add_defaults(ResultStore *store, ModelRegistry *registry);

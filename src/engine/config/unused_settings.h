/* Reports the settings of a sweep file that have no effect. */
#pragma once

#include "engine/config/sweep_config.h"

/* Logs a notice for each setting under `sweep:` that no model of `config` uses, with the models that do use it. */
void unused_settings_log_notices(const SweepConfig *config);

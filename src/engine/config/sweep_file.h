/* Reads a sweep file for `evaluate`. */
#pragma once

#include "engine/config/sweep_config.h"

/* As sweep_config_read, for systems that are not known yet: `compare:` may have any names, and the threshold rule is
   unset by default. `text`, unless it is nullptr, is the content of `path`, which then need not exist. */
[[nodiscard]] Status sweep_file_read_for_evaluation(const char *path, const char *text, StringList overrides,
                                                    ModelRegistry *registry, SweepConfig **config, Error *err);

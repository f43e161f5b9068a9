/* The `errors` command: the test pairs that most seeds of one system get right, and most seeds of another get wrong. */
#pragma once

#include "discosweep/analyse.h"
#include "models/training/model_registry.h"

/* Implements discosweep_errors. `registry` supplies the built-in models. Writes nothing on failure. */
[[nodiscard]] Status error_table_write(const DiscosweepErrors *options, const ModelRegistry *registry, FILE *out,
                                       Error *err);

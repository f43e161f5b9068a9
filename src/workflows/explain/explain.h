/* The `explain` command: analyses of the frame models in a results file. */
#pragma once

#include "discosweep/explain.h"
#include "models/training/model_registry.h"

/* Runs the topic of `options` on the results file at `results_path`, and writes its output to `out`. `registry` has the
   built-in models. Writes nothing on an error. The caller checks `out` with ferror. */
[[nodiscard]] Status explain_run_topic(const char *results_path, const ModelRegistry *registry,
                                       const DiscosweepExplain *options, FILE *out, Error *err);

/* The `run` command, from joining the MPI ranks to the report. Every rank calls one of these functions. */
#pragma once

#include "discosweep/run.h"
#include "models/training/model_registry.h"

/* Implements discosweep_run. `registry` has the built-in models; the sweep's declarations are added to it. */
[[nodiscard]] Status runner_run_sweep(const DiscosweepRun *options, ModelRegistry *registry, Error *err);
/* Implements discosweep_refuse_run: returns STATUS_BAD_INPUT, and clears the message of `err` on every rank but 0. */
[[nodiscard]] Status runner_report_usage_error(Error *err);

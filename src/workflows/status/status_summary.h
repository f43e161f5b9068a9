/* The output of the `status` command. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"

/* Writes to `out` whether a run holds the lock of `results_path`, the number of jobs in each state, and the reasons of
   the failures. With `lists_jobs`, also describes each running job. Takes no lock and changes no file. */
[[nodiscard]] Status status_summary_write(const char *results_path, bool lists_jobs, FILE *out, Error *err);

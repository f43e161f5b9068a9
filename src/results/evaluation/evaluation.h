/* Selects each model's configuration on dev, scores it on test, and tests the differences between systems. */
#pragma once

#include "results/evaluation/evaluation_input.h"
#include "results/evaluation/test_options.h"

/* Sets `*tables` to a new map with the tables tests/COLUMN and summary/TABLE/COLUMN, as the results file stores them
   (docs/reports.md). `overrides` may be nullptr. Hypothesis tests run only if the sweep is complete. */
[[nodiscard]] Status evaluation_compute_tables(const EvaluationInput *input, const TestOverrides *overrides,
                                               ArrayMap **tables, Error *err);

/* Before a run: returns the input error that evaluation_compute_tables would return after it for the sweep's `compare`,
   `test`, `correction`, `alpha` or `margin`. If `should_warn`, also logs a notice when the planned seeds are too few
   for the test to reach its significance level. Reads no predictions. */
[[nodiscard]] Status evaluation_check_plan(const EvaluationInput *input, bool should_warn, Error *err);

/* The last step of `run`, `merge` and `import`: from a store in memory to the results file and the report. */
#pragma once

#include <stdio.h>

#include "models/training/model_registry.h"
#include "results/store/result_store.h"

/* Orders the jobs of `store` by its plan, computes the tests, commits the results file, and prints the report as text
   to `report_stream` unless that is nullptr. `registry` is as for evaluation_input_new, and `is_stop_requested` as for
   result_store_commit. */
[[nodiscard]] Status finalise_results(ResultStore *store, const ModelRegistry *registry, bool (*is_stop_requested)(),
                                      FILE *report_stream, Error *err);
/* The same for a `store` whose file is up to date: prints the report and writes no file. The tests are computed again,
   so the report does not depend on the stored /tests and /summary, which are for other programs to read. */
[[nodiscard]] Status finalise_unchanged_results(ResultStore *store, const ModelRegistry *registry, FILE *report_stream,
                                                Error *err);

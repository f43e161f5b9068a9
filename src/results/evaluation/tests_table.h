/* The table /tests: one row for each reported comparison and test method. docs/reports.md lists its columns. */
#pragma once

#include "results/evaluation/test_options.h"

/* Runs the tests that `options` selects on the comparisons of `plan`, corrects each family, and adds the table to
   `tables`. Requires prediction_cache_load_selection on every selection of `plan`. `pools` and `slices_by_group` are as
   in derived_scores.h, or nullptr. */
void tests_table_add(ArrayMap *tables, const ComparisonPlan *plan, const GPtrArray *pools, GHashTable *slices_by_group,
                     const TestOptions *options);

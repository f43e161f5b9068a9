/* The tables under /summary, from which reports and plots are made. docs/reports.md lists their columns. */
#pragma once

#include "results/evaluation/prediction_cache.h"

/* Adds the tables data, test_sets, baselines and failures of `index` to `tables`. `examples` is the sweep's dataset. */
void summary_tables_add_data(ArrayMap *tables, const RunIndex *index);
/* Adds the tables systems, scores, chosen, classes and confusion to `tables`. `selections` (ModelSelection) must have
   their predicted classes. */
void summary_tables_add_scores(ArrayMap *tables, const RunIndex *index, const GPtrArray *selections);
/* Adds the tables dimensions and budget to `tables`. With folds, this reads further predictions through `cache`. */
[[nodiscard]] Status summary_tables_add_curves(ArrayMap *tables, const RunIndex *index, PredictionCache *cache,
                                               Error *err);
/* Adds the table slices to `tables`. `slices_by_group` is from test_slices_create_by_group. */
void summary_tables_add_slices(ArrayMap *tables, const GPtrArray *selections, GHashTable *slices_by_group);
/* Adds the tables pools and pooled of `pools` (CorpusPool) to `tables`. */
void summary_tables_add_pools(ArrayMap *tables, const GPtrArray *selections, const GPtrArray *pools);
/* Adds the table settings to `tables`. */
void summary_tables_add_settings(ArrayMap *tables, const EvaluationInput *input, const RunIndex *index);
/* Adds the table excluded to `tables`. */
void summary_tables_add_excluded(ArrayMap *tables, const EvaluationInput *input);

/* The following functions are shared by the files that implement those above. */

/* Appends a row with the columns that identify `group` to `rows`, and returns it. */
Row *summary_tables_add_group_row(Rows *rows, const TestGroup *group);
/* The same for `system`, whose name in the table is `system_name`. */
Row *summary_tables_add_system_row(Rows *rows, const System *system, const char *system_name);
/* Sets the columns f1 and f1_sd of `row` to the mean and standard deviation of `f1_scores` (seed_count). */
void summary_tables_set_f1_statistics(Row *row, const double *f1_scores, size_t seed_count);
/* Sets those columns, and accuracy and accuracy_sd, from `metrics` (seed_count). */
void summary_tables_set_score_statistics(Row *row, const Metrics *metrics, size_t seed_count);
/* Sets the columns f1, precision, recall and accuracy of `row`. */
void summary_tables_set_metrics(Row *row, Metrics metrics);

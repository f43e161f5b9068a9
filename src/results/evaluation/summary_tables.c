/* The columns that several summary tables share. */
#include "results/evaluation/summary_tables.h"

#include <math.h>

#include "math/stats/sample.h"

Row *summary_tables_add_group_row(Rows *rows, const TestGroup *group)
{
    Row *row = rows_add_row(rows);
    test_group_set_columns(group, row);
    return row;
}

Row *summary_tables_add_system_row(Rows *rows, const System *system, const char *system_name)
{
    Row *row = summary_tables_add_group_row(rows, system->group);
    row_set_string(row, "model", system->model_name);
    row_set_string(row, "system", system_name);
    return row;
}

static void set_statistics(Row *row, const char *column, const double *scores, size_t seed_count)
{
    row_set_double(row, column, sample_compute_mean(scores, seed_count));
    row_set_double(row, string_intern_printf("%s_sd", column), sqrt(sample_compute_variance(scores, seed_count)));
}

void summary_tables_set_f1_statistics(Row *row, const double *f1_scores, size_t seed_count)
{
    set_statistics(row, "f1", f1_scores, seed_count);
}

void summary_tables_set_score_statistics(Row *row, const Metrics *metrics, size_t seed_count)
{
    g_autofree double *f1_scores = g_new(double, seed_count), *accuracies = g_new(double, seed_count);
    for (size_t i = 0; i < seed_count; i++) {
        f1_scores[i] = metrics[i].f1;
        accuracies[i] = metrics[i].accuracy;
    }
    set_statistics(row, "f1", f1_scores, seed_count);
    set_statistics(row, "accuracy", accuracies, seed_count);
}

void summary_tables_set_metrics(Row *row, Metrics metrics)
{
    row_set_double(row, "f1", metrics.f1);
    row_set_double(row, "precision", metrics.precision);
    row_set_double(row, "recall", metrics.recall);
    row_set_double(row, "accuracy", metrics.accuracy);
}

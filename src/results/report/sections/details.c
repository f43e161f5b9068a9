/* The tables that support the main scores. */
#include <math.h>

#include "core/schema/hdf5_paths.h"
#include "results/report/sections/score_table.h"

constexpr size_t MAX_LISTED_FAILURE_COUNT = 50;
/* With more classes, the columns of a confusion matrix are headed by numbers. */
constexpr size_t MAX_NAMED_CLASS_COUNT = 5;

static void add_failure_table(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) rows = array_map_get_rows(context->tables, PATH_SUMMARY "/failures");
    ReportTable *table =
        rows->len > MAX_LISTED_FAILURE_COUNT
            ? report_add_table(report, "failures", "The first %zu of %u failed jobs", MAX_LISTED_FAILURE_COUNT,
                               rows->len)
            : report_add_table(report, "failures",
                               "Failed jobs, which the next run retries. Model selection prefers the configurations "
                               "with more finished seeds.");
    report_table_add_column(table, "test_set", section_get_test_set_heading(context), CELL_TEXT);
    report_table_add_column(table, "model", "Model", CELL_TEXT)->display_key = string_intern("system");
    report_table_add_column(table, "settings", "Settings", CELL_TEXT);
    report_table_add_column(table, "seed", "Seed", CELL_NUMBER);
    report_table_add_column(table, "fold", context->has_folds ? "Fold" : nullptr, CELL_NUMBER);
    report_table_add_column(table, "id", nullptr, CELL_TEXT);
    report_table_add_column(table, "reason", "Reason", CELL_TEXT);
    for (size_t i = 0; i < MIN(rows->len, MAX_LISTED_FAILURE_COUNT); i++)
        report_table_add_row(table, rows_get_row(rows, i));
}

static void add_system_table(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) systems_with_axes = rows_select_rows(context->systems, "settings", "", false);
    bool is_search = *context->sweep->metadata->search_description;
    bool has_dev_scores = false;
    for (size_t i = 0; i < context->systems->len; i++)
        has_dev_scores |= !isnan(row_find_double(rows_get_row(context->systems, i), "dev_f1", NAN));
    bool tunes_thresholds =
        context->has_binary_relation && context->sweep->metadata->threshold_rule.kind != THRESHOLD_FIXED;
    ReportTable *table =
        has_dev_scores ? report_add_table(report, "systems",
                                          "Each model's configuration, selected by mean dev %s; scores in percent. Dev "
                                          "F1 is optimistic: it is the maximum over epochs%s.",
                                          context->score_name, tunes_thresholds ? " and thresholds" : "")
                       : report_add_table(report, "systems", "Each model's seeds, and its scores in percent.");
    score_table_add_identifying_columns(table, context, context->systems);
    report_table_add_column(table, "settings", "Settings", CELL_TEXT);
    report_table_add_column(table, "tried", systems_with_axes->len ? "Candidates" : nullptr, CELL_NUMBER);
    report_table_add_column(table, "finalists", is_search ? "Finalists" : nullptr, CELL_NUMBER);
    report_table_add_column(table, "seeds", "Seeds", CELL_NUMBER);
    report_table_add_column(table, "dev_f1", has_dev_scores ? "Max dev F1" : nullptr, CELL_PERCENT);
    if (context->sweep->metadata->metric == METRIC_ACCURACY)
        report_table_add_column(table, "dev_accuracy", has_dev_scores ? "Dev accuracy" : nullptr, CELL_PERCENT);
    report_table_add_column(table, "precision", "Test P", CELL_PERCENT);
    report_table_add_column(table, "recall", "Test R", CELL_PERCENT);
    report_table_add_column(table, "f1", nullptr, CELL_MEAN_SD);
    report_table_add_column(table, "accuracy", nullptr, CELL_MEAN_SD);
    for (size_t i = 0; i < context->systems->len; i++)
        score_table_add_row(table, rows_get_row(context->systems, i));
}

static void add_dimension_table(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) rows = array_map_get_rows(context->tables, PATH_SUMMARY "/dimensions");
    g_autoptr(GString) value_text = g_string_new(nullptr);
    for (size_t i = 0; i < rows->len; i++) { /* rows are grouped only by strings */
        value_append_text(g_string_truncate(value_text, 0), row_get_value(rows_get_row(rows, i), "value"));
        row_set_string(rows_get_row(rows, i), "value_text", value_text->str);
    }
    ReportTable *table = report_add_table(
        report, "dimensions", "Test %s by dimension, with the other settings selected on dev; no significance tests",
        context->metric_name);
    score_table_add_system_column(table);
    report_table_add_column(table, "setting", "Setting", CELL_TEXT);
    report_table_add_column(table, "value", "Value", CELL_NUMBER);
    score_table_add_score_columns(table, context);
    g_autoptr(GPtrArray) groups = rows_group_by_columns(rows, STRING_LIST("system", "setting", "value_text"));
    score_table_add_score_rows(table, context, groups);
}

static void add_confusion_table(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) cells = array_map_get_rows(context->tables, PATH_SUMMARY "/confusion");
    g_autoptr(GPtrArray) cells_by_row = rows_group_by_columns(cells, STRING_LIST("test_set", "system", "gold"));
    g_autoptr(GPtrArray) cells_by_class = rows_group_by_columns(cells, STRING_LIST("guess"));
    bool is_numbered = cells_by_class->len > MAX_NAMED_CLASS_COUNT && !context->is_for_programs;
    ReportTable *table = report_add_table(
        report, "confusion", "Confusion matrix: test pairs by gold class (rows) and predicted class%s, mean over %s",
        is_numbered ? " (columns, numbered like the rows)" : "", score_table_format_seed_count(context));
    table->is_matrix = true;
    score_table_add_identifying_columns(table, context, cells);
    report_table_add_column(table, "gold", "Class", CELL_TEXT)->display_key = string_intern("numbered_class");
    for (size_t i = 0; i < cells_by_class->len; i++) {
        const char *name = section_get_group_string(cells_by_class->pdata[i], "guess");
        report_table_add_column(table, string_intern_printf("guessed_%s", name), is_numbered ? nullptr : name,
                                CELL_ONE_DECIMAL);
    }
    size_t numbered_column_count = 0;
    for (size_t row_index = 0; row_index < cells_by_row->len; row_index++) {
        const Rows *row_cells = cells_by_row->pdata[row_index];
        Row *row = report_table_add_row(table, rows_get_row(row_cells, 0));
        for (size_t i = 0; i < row_cells->len; i++) {
            const Row *cell = rows_get_row(row_cells, i);
            const char *predicted_class = row_get_string(cell, "guess"), *number = string_intern_printf("%zu", i + 1);
            row_set_double(row, string_intern_printf("guessed_%s", predicted_class), row_get_double(cell, "pairs"));
            if (!is_numbered)
                continue;
            row_set_double(row, number, row_get_double(cell, "pairs"));
            if (section_has_string(row, "gold", predicted_class))
                row_set_string(row, "numbered_class", string_intern_printf("%s %s", number, predicted_class));
            if (i < numbered_column_count)
                continue;
            report_table_add_column(table, number, number, CELL_ONE_DECIMAL);
            numbered_column_count++;
        }
    }
}

static void add_pair_count_table(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) rows = array_map_get_rows(context->tables, PATH_SUMMARY "/data");
    ReportTable *table = report_add_table(report, "data", "Number of pairs of each relation");
    report_table_add_column(table, "corpus", "Corpus", CELL_TEXT);
    report_table_add_column(table, "sense", "Relation", CELL_TEXT);
    report_table_add_column(table, "train_pairs", context->has_fixed_split ? "Train" : nullptr, CELL_NUMBER);
    report_table_add_column(table, "dev_pairs", context->has_fixed_split ? "Dev" : nullptr, CELL_NUMBER);
    report_table_add_column(table, "test_pairs", context->has_fixed_split ? "Test" : nullptr, CELL_NUMBER);
    report_table_add_column(table, "all_pairs", "All", CELL_NUMBER);
    for (size_t i = 0; i < rows->len; i++) {
        Row *row = report_table_add_row(table, rows_get_row(rows, i));
        if (section_has_string(row, "sense", ""))
            row_set_string(row, "sense", "all pairs");
    }
}

void section_add_details(Report *report, const ReportContext *context)
{
    add_failure_table(report, context);
    add_system_table(report, context);
    add_dimension_table(report, context);
    add_confusion_table(report, context);
    add_pair_count_table(report, context);
}

/* The main tables of test scores. */
#include "core/schema/hdf5_paths.h"
#include "results/report/sections/score_table.h"

/* With more classes, each gets a row instead of three columns. */
constexpr size_t MAX_SIDE_BY_SIDE_CLASS_COUNT = 3;

static ReportTable *add_mean_table(Report *report, const ReportContext *context, const char *key, const char *subject)
{
    return report_add_table(report, key, "Test %s in percent, mean ± SD over %s", subject,
                            score_table_format_seed_count(context));
}

static void add_relation_table(Report *report, const ReportContext *context, const Rows *baselines)
{
    ReportTable *table = add_mean_table(report, context, context->score_key, context->metric_name);
    score_table_add_system_column(table);
    score_table_add_score_columns(table, context);
    g_autoptr(GPtrArray) rows_by_system = rows_group_by_columns(context->systems, STRING_LIST("system"));
    g_autoptr(GPtrArray) rows_by_baseline = rows_group_by_columns(baselines, STRING_LIST("baseline"));
    score_table_add_score_rows(table, context, rows_by_system);
    score_table_add_score_rows(table, context, rows_by_baseline);
}

static void add_macro_table(Report *report, const ReportContext *context, const Rows *baselines)
{
    g_autoptr(GPtrArray) rows = rows_select_rows(context->systems, "relation", "all", true);
    g_ptr_array_extend_and_steal(rows, rows_select_rows(baselines, "relation", "all", true));
    ReportTable *table = add_mean_table(report, context, "macro", "scores over all classes");
    score_table_add_identifying_columns(table, context, rows);
    report_table_add_column(table, "f1", "Macro-F1", CELL_MEAN_SD);
    report_table_add_column(table, "precision", "Macro-precision", CELL_PERCENT);
    report_table_add_column(table, "recall", "Macro-recall", CELL_PERCENT);
    report_table_add_column(table, "accuracy", "Accuracy", CELL_MEAN_SD);
    for (size_t i = 0; i < rows->len; i++)
        score_table_add_row(table, rows_get_row(rows, i));
}

/* Sets the fields CLASS_precision, CLASS_recall and CLASS_f1 of `row` from `class_row`. */
static void set_class_fields(ReportTable *table, Row *row, const Row *class_row, bool should_add_columns)
{
    const char *class_name = row_get_string(class_row, "class");
    const struct {
        const char *name, *heading;
    } metrics[] = {{"precision", string_intern_printf("%s P", class_name)}, {"recall", "R"}, {"f1", "F"}};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        g_autofree char *key = g_strconcat(class_name, "_", metrics[i].name, nullptr);
        row_set_double(row, key, row_get_double(class_row, metrics[i].name));
        if (should_add_columns)
            report_table_add_column(table, key, metrics[i].heading, CELL_PERCENT);
    }
}

/* One row for each system, the layout of the Japanese study's paper. */
static void add_side_by_side_classes(ReportTable *table, const Rows *class_rows)
{
    g_autoptr(GPtrArray) rows_by_system = rows_group_by_columns(class_rows, STRING_LIST("test_set", "system"));
    for (size_t system_index = 0; system_index < rows_by_system->len; system_index++) {
        const Rows *system_rows = rows_by_system->pdata[system_index];
        Row *row = report_table_add_row(table, rows_get_row(system_rows, 0));
        for (size_t i = 0; i < system_rows->len; i++) {
            const Row *class_row = rows_get_row(system_rows, i);
            set_class_fields(table, row, class_row,
                             class_row == rows_find_row(class_rows, "class", row_get_string(class_row, "class")));
        }
    }
}

static void add_class_table(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) rows = array_map_get_rows(context->tables, PATH_SUMMARY "/classes");
    g_autoptr(GPtrArray) rows_by_class = rows_group_by_columns(rows, STRING_LIST("class"));
    ReportTable *table =
        report_add_table(report, "classes", "Precision, recall and F1 of each class in percent, mean over %s",
                         score_table_format_seed_count(context));
    score_table_add_identifying_columns(table, context, rows);
    if (rows_by_class->len <= MAX_SIDE_BY_SIDE_CLASS_COUNT) {
        add_side_by_side_classes(table, rows);
        return;
    }
    report_table_add_column(table, "class", "Class", CELL_TEXT);
    report_table_add_column(table, "precision", "P", CELL_PERCENT);
    report_table_add_column(table, "recall", "R", CELL_PERCENT);
    report_table_add_column(table, "f1", "F", CELL_MEAN_SD);
    for (size_t i = 0; i < rows->len; i++)
        report_table_add_row(table, rows_get_row(rows, i));
}

void section_add_scores(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) baselines = array_map_get_rows(context->tables, PATH_SUMMARY "/baselines");
    if (context->has_binary_relation)
        add_relation_table(report, context, baselines);
    add_macro_table(report, context, baselines);
    add_class_table(report, context);
}

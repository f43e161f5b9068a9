#include "results/report/sweep_report.h"

#include <unistd.h>

#include "core/schema/hdf5_paths.h"
#include "results/report/display_names.h"
#include "results/report/sections/report_context.h"

/* On a terminal, the summary is repeated after a longer report. */
constexpr size_t MAX_LINE_COUNT_WITH_ONE_SUMMARY = 200;

static TestPresentation get_test_presentation(const char *test_name)
{
    if (g_str_equal(test_name, "aso"))
        return (TestPresentation){.statistic_heading = "Violation"};
    if (g_str_equal(test_name, "outperform"))
        return (TestPresentation){.statistic_heading = "P(A > B)"};
    return (TestPresentation){.is_two_way = g_str_equal(test_name, "two_way"),
                              .has_p_value = true,
                              .has_interval = !string_list_contains(STRING_LIST("sign_flip", "wilcoxon"), test_name)};
}

/* Sets the members of `context` that summarise context->test_sets. */
static void describe_test_sets(ReportContext *context)
{
    bool has_multi_class_relation = false;
    for (size_t i = 0; i < context->test_sets->len; i++) {
        const Row *test_set = rows_get_row(context->test_sets, i);
        bool is_multi_class = section_has_string(test_set, "relation", "all");
        has_multi_class_relation |= is_multi_class;
        context->has_binary_relation |= !is_multi_class;
        context->has_folds |= row_get_integer(test_set, "folds") > 0;
        context->has_fixed_split |= row_get_integer(test_set, "folds") == 0;
    }
    bool is_accuracy = context->sweep->metadata->metric == METRIC_ACCURACY;
    context->score_key = is_accuracy ? "accuracy" : "f1";
    context->score_name = is_accuracy ? "accuracy" : "F1";
    context->metric_name = is_accuracy                    ? "accuracy"
                           : !has_multi_class_relation    ? "F1"
                           : context->has_binary_relation ? "F1 (macro-F1 for all)"
                                                          : "macro-F1";
}

static Status add_sections(Report *report, const ReportContext *context, const char *table_name, Error *err)
{
    bool is_main_table = g_strcmp0(table_name, "main") == 0;
    section_add_verdict_summary(report, context);
    if (is_main_table || *row_get_string(context->study, "baseline"))
        section_add_main_table(report, context);
    section_add_scores(report, context);
    section_add_comparisons(report, context);
    section_add_pooled_comparisons(report, context);
    section_add_slices(report, context);
    section_add_notes(report, context);
    section_add_details(report, context);
    section_add_methods(report, context, table_name != nullptr);
    if (table_name && report_keep_block(report, table_name, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s%s", err->message, *row_get_string(context->study, "baseline") ? "" : ", main");
    return STATUS_OK;
}

static size_t count_lines(const GString *text)
{
    size_t line_count = 0;
    for (size_t i = 0; i < text->len; i++)
        line_count += text->str[i] == '\n';
    return line_count;
}

/* Returns whether `text` is a complete report in the text format whose summary scrolls out of the terminal `output`. */
static bool is_summary_repeated(const GString *text, SweepReportOptions options, FILE *output)
{
    bool is_text_format = !options.format_name || g_ascii_strcasecmp(options.format_name, "text") == 0;
    return is_text_format && !options.table_name && isatty(fileno(output)) &&
           count_lines(text) > MAX_LINE_COUNT_WITH_ONE_SUMMARY;
}

Status sweep_report_write(const SweepRecord *sweep, const ArrayMap *tables, SweepReportOptions options, FILE *output,
                          Error *err)
{
    if (!output)
        return STATUS_OK;
    bool is_for_programs = report_format_is_for_programs(options.format_name);
    DisplayNames display_names = is_for_programs ? (DisplayNames){} : sweep->metadata->display_names;
    g_autoptr(ArrayMap) converted_tables =
        string_list_get_count(display_names.names) || (sweep->corpora->len && !is_for_programs)
            ? display_names_convert_tables(display_names, tables)
            : nullptr;
    tables = converted_tables ? converted_tables : tables;
    g_autoptr(Row) study = array_map_get_row(tables, PATH_SUMMARY "/study");
    g_autoptr(GPtrArray) test_sets = array_map_get_rows(tables, PATH_SUMMARY "/test_sets");
    g_autoptr(GPtrArray) systems = array_map_get_rows(tables, PATH_SUMMARY "/systems");
    g_autoptr(GPtrArray) all_tests = array_map_get_rows(tables, PATH_TESTS);
    g_autoptr(GPtrArray) slice_tests = rows_select_rows(all_tests, "slice", "", false);
    g_autoptr(GPtrArray) unsliced_tests = rows_select_rows(all_tests, "slice", "", true);
    g_autoptr(GPtrArray) pooled_tests = rows_select_rows(unsliced_tests, "corpus", POOLED_CORPUS_NAME, true);
    g_autoptr(GPtrArray) tests = rows_select_rows(unsliced_tests, "corpus", POOLED_CORPUS_NAME, false);
    const char *test_name = row_get_string(study, "test"), *task = sweep->metadata->task;
    g_autoptr(GPtrArray) primary_tests = rows_select_rows(tests, "test", test_name, true);
    ReportContext context = {.sweep = sweep,
                             .is_running = options.is_running,
                             .is_for_programs = is_for_programs,
                             .display_names = display_names,
                             .tables = tables,
                             .study = study,
                             .test_sets = test_sets,
                             .systems = systems,
                             .tests = tests,
                             .pooled_tests = pooled_tests,
                             .slice_tests = slice_tests,
                             .primary_tests = primary_tests,
                             .primary_method = get_test_presentation(test_name),
                             .task_description =
                                 string_intern_printf("%s%sdiscourse relations", task, *task ? " " : "")};
    describe_test_sets(&context);

    g_autoptr(Report) report = report_new("Classifying %s", context.task_description);
    TRY(add_sections(report, &context, options.table_name, err));
    g_autoptr(GString) text = g_string_new(nullptr);
    TRY(report_render(report, options.format_name, text, err));
    if (is_summary_repeated(text, options, output)) {
        g_string_append_c(text, '\n');
        TRY(report_keep_block(report, "answer", err));
        TRY(report_render(report, options.format_name, text, err));
    }
    fputs(text->str, output);
    return STATUS_OK;
}

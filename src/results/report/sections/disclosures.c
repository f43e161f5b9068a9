/* What a report leaves out, and how its analysis has changed since earlier verdicts. */
#include "core/schema/analysis_history.h"
#include "core/schema/hdf5_paths.h"
#include "results/report/sections/report_context.h"

/* `group` are rows of summary/excluded with the same reason and seeds. */
static void append_excluded_group(GString *text, const ReportContext *context, const Rows *group)
{
    if (section_has_string(rows_get_row(group, 0), "reason", "seed"))
        g_string_append_printf(text, "the other seeds (%s) of ", section_get_group_string(group, "seed_list"));
    else if (section_has_string(rows_get_row(group, 0), "reason", "folds"))
        g_string_append(text, "the predictions for other test splits or folds of ");
    else if (section_has_string(rows_get_row(group, 0), "reason", "corpus"))
        g_string_append(text, "the other corpora of ");
    else if (section_has_string(rows_get_row(group, 0), "reason", "settings"))
        g_string_append(text, "the other relations, settings or versions of ");
    for (size_t i = 0; i < group->len; i++)
        g_string_append_printf(
            text, "%s%s", section_get_list_separator(i, group->len),
            display_names_get_text(context->display_names, row_get_string(rows_get_row(group, i), "model")));
}

const char *section_describe_excluded_jobs(const ReportContext *context)
{
    g_autoptr(GPtrArray) rows = array_map_get_rows(context->tables, PATH_SUMMARY "/excluded");
    if (!rows->len)
        return "";
    size_t job_count = 0;
    for (size_t i = 0; i < rows->len; i++)
        job_count += (size_t)row_get_integer(rows_get_row(rows, i), "jobs");
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "The results exclude %zu finished job%s outside the latest sweep: ", job_count,
                    string_get_plural_suffix(job_count));
    g_autoptr(GPtrArray) groups = rows_group_by_columns(rows, STRING_LIST("reason", "seed_list"));
    for (size_t i = 0; i < groups->len; i++)
        append_excluded_group(g_string_append(text, i ? "; " : ""), context, groups->pdata[i]);
    return string_intern(g_string_append_c(text, '.')->str);
}

/* Returns the value of `column` in `analysis`, for a sentence. Interned. */
static const char *format_analysis_value(const AnalysisRecord *analysis, const char *column)
{
    if (g_str_equal(column, "margin"))
        return analysis->margin > 0 ? string_intern_printf("%g points", 100 * analysis->margin) : "none";
    if (g_str_equal(column, "slices") && !*analysis->slices)
        return "none";
    Value value;
    g_autoptr(GString) text = g_string_new(nullptr);
    if (record_find_field(&ANALYSIS_RECORD_SCHEMA, analysis, column, &value))
        value_append_text(text, value);
    return string_intern(!text->len && g_str_equal(column, "compare") ? "the default family" : text->str);
}

void section_append_analysis_changes(GString *text, const ReportContext *context)
{
    static const struct {
        const char *column, *noun;
    } ITEMS[] = {{"seeds", "seeds"},
                 {"margin", "equivalence margin"},
                 {"alpha", "significance level"},
                 {"threshold", "threshold"},
                 {"metric", "metric"},
                 {"slices", "slices"},
                 {"compare", "comparisons"},
                 {"models", "models"},
                 {"relations", "relations"},
                 {"test", "test"},
                 {"correction", "correction"}};
    const SweepRecord *sweep = context->sweep;
    g_autoptr(AnalysisRecord) current = analysis_history_describe_sweep(
        sweep, threshold_rule_apply_default(sweep->metadata->threshold_rule), context->study);
    StringList changes = nullptr;
    for (size_t item_index = 0; item_index < G_N_ELEMENTS(ITEMS); item_index++) {
        const char *current_value = format_analysis_value(current, ITEMS[item_index].column);
        StringList earlier_values = nullptr;
        for (size_t i = 0; *current_value && i < sweep->history->len; i++) {
            const char *value = format_analysis_value(sweep->history->pdata[i], ITEMS[item_index].column);
            if (*value && !g_str_equal(value, current_value) && !string_list_contains(earlier_values, value))
                earlier_values = string_list_append(earlier_values, value);
        }
        if (earlier_values)
            changes = string_list_append(changes,
                                         string_intern_printf("the %s (earlier %s; now %s)", ITEMS[item_index].noun,
                                                              string_list_join(earlier_values, " or "), current_value));
    }
    size_t change_count = string_list_get_count(changes);
    for (size_t i = 0; i < change_count; i++)
        g_string_append_printf(text, "%s%s%s",
                               i ? section_get_list_separator(i, change_count)
                                 : " After verdicts had been shown, we changed ",
                               changes[i], i + 1 == change_count ? "." : "");
}

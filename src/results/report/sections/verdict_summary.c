/* The first section of a report: the verdicts in words. */
#include <inttypes.h>
#include <math.h>

#include "core/schema/hdf5_paths.h"
#include "results/report/sections/score_table.h"

/* A smaller difference from a trivial baseline is rounding error. */
constexpr double MIN_SHORTFALL = 1e-9;

/* Appends, for example, "better on Temporal (+2.1) and Expansion (+1.4)". `pair_tests` compare the same two systems. */
static void append_verdict_clause(GString *sentence, const ReportContext *context, const Rows *pair_tests,
                                  const char *verdict)
{
    g_autoptr(GPtrArray) tests = rows_select_rows(pair_tests, "verdict", verdict, true);
    if (!tests->len)
        return;
    g_string_append_printf(sentence, "%s%s", sentence->len ? "; " : "", *verdict ? verdict : "no results");
    for (size_t i = 0; i < tests->len; i++) {
        const Row *test = rows_get_row(tests, i);
        if (context->test_sets->len > 1 || context->has_binary_relation)
            g_string_append_printf(sentence, "%s%s", i ? section_get_list_separator(i, tests->len) : " on ",
                                   row_get_string(test, "test_set"));
        double difference = row_get_double(test, "difference");
        if (!isnan(difference))
            g_string_append_printf(sentence, " (%+.1f)", 100 * difference);
    }
}

static void add_pair_verdicts(ReportParagraphs *paragraphs, const ReportContext *context, const Rows *pair_tests)
{
    g_autoptr(GString) clauses = g_string_new(nullptr);
    static const char *const VERDICTS[] = {"better", "worse", "equivalent", "undecided", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(VERDICTS); i++)
        append_verdict_clause(clauses, context, pair_tests, VERDICTS[i]);
    const Row *test = rows_get_row(pair_tests, 0);
    report_paragraphs_add_text(paragraphs, "%s against %s%s: %s.", row_get_string(test, "a_system"),
                               row_get_string(test, "b_system"),
                               section_has_string(test, "family", "exploratory") ? " (exploratory)" : "", clauses->str);
}

/* If every system is better than chance, one sentence replaces those comparisons. */
static void add_verdicts(ReportParagraphs *paragraphs, const ReportContext *context)
{
    g_autoptr(GPtrArray) tests = rows_select_rows(context->primary_tests, "class", "", true);
    g_autoptr(GPtrArray) chance_tests = rows_select_rows(tests, "b", "chance", true);
    g_autoptr(GPtrArray) model_tests = rows_select_rows(tests, "b", "chance", false);
    g_autoptr(GPtrArray) not_above_chance = rows_select_rows(chance_tests, "verdict", "better", false);
    bool are_all_above_chance = model_tests->len && chance_tests->len && !not_above_chance->len;
    g_autoptr(GPtrArray) tests_by_pair = rows_group_by_columns(are_all_above_chance ? model_tests : tests,
                                                               STRING_LIST("a_system", "b_system", "family"));
    for (size_t i = 0; i < tests_by_pair->len; i++)
        add_pair_verdicts(paragraphs, context, tests_by_pair->pdata[i]);
    if (are_all_above_chance)
        report_paragraphs_add_text(paragraphs, "Every model is better than chance at its own prediction rates%s.",
                                   context->test_sets->len > 1 ? ", on every relation" : "");
}

/* `system_rows` are the rows of one system. Being better than chance does not imply being above a trivial baseline,
   whose prediction rates differ. */
static void add_baseline_shortfalls(ReportParagraphs *paragraphs, const Rows *system_rows, const Rows *baselines,
                                    const char *score_key)
{
    StringList clauses = nullptr;
    for (size_t i = 0; i < system_rows->len; i++) {
        const Row *system = rows_get_row(system_rows, i), *best = nullptr;
        const char *test_set = row_get_string(system, "test_set");
        g_autoptr(GPtrArray) candidates = rows_select_rows(baselines, "test_set", test_set, true);
        for (size_t k = 0; k < candidates->len; k++)
            if (!best || row_get_double(rows_get_row(candidates, k), score_key) > row_get_double(best, score_key))
                best = rows_get_row(candidates, k);
        double score = row_get_double(system, score_key);
        if (best && score < row_get_double(best, score_key) - MIN_SHORTFALL)
            clauses = string_list_append(
                clauses, string_intern_printf("%s (%.1f against %.1f for %s)",
                                              g_str_equal(test_set, "all") ? "all classes" : test_set, 100 * score,
                                              100 * row_get_double(best, score_key),
                                              score_table_get_baseline_title(row_get_string(best, "baseline"))));
    }
    if (clauses)
        report_paragraphs_add_text(paragraphs, "%s is below a trivial baseline on %s.",
                                   section_get_group_string(system_rows, "system"), string_list_join(clauses, ", "));
}

/* Adds the facts about single systems that qualify the verdicts. */
static void add_qualifications(ReportParagraphs *paragraphs, const ReportContext *context)
{
    g_autoptr(GPtrArray) baselines = array_map_get_rows(context->tables, PATH_SUMMARY "/baselines");
    g_autoptr(GPtrArray) rows_by_system = rows_group_by_columns(context->systems, STRING_LIST("system"));
    for (size_t i = 0; i < rows_by_system->len; i++)
        add_baseline_shortfalls(paragraphs, rows_by_system->pdata[i], baselines, context->score_key);
    StringList names = nullptr;
    for (size_t i = 0; i < context->systems->len; i++) {
        const Row *system = rows_get_row(context->systems, i);
        if (row_get_integer(system, "seeds") == 1 && !row_get_integer(system, "deterministic") &&
            !string_list_contains(names, row_get_string(system, "system")))
            names = string_list_append(names, row_get_string(system, "system"));
    }
    if (names)
        report_paragraphs_add_text(paragraphs, "With one seed (%s), a verdict applies only to that run.",
                                   string_list_join(names, ", "));
}

static void explain_missing_verdicts(ReportParagraphs *paragraphs, const ReportContext *context)
{
    const SweepMetadata *metadata = context->sweep->metadata;
    int64_t finished_count = row_get_integer(context->study, "finished");
    int64_t planned_count =
        finished_count + row_get_integer(context->study, "waiting") + row_get_integer(context->study, "failed");
    if (context->is_running)
        report_paragraphs_add_text(
            paragraphs, "No verdict yet: the sweep is running, and %" PRId64 " of %" PRId64 " jobs have finished.",
            finished_count, planned_count);
    else if (metadata->shard.count)
        report_paragraphs_add_text(paragraphs,
                                   "No verdict: this file is shard %s. Merge the shards to test the differences.",
                                   shard_format_text(metadata->shard));
    else if (metadata->is_searching && metadata->max_seed_count)
        report_paragraphs_add_text(paragraphs, "No verdict: seed: auto has not stopped. Run the sweep again, or submit "
                                               "its job array again, to continue with the next seeds.");
    else if (metadata->is_searching)
        report_paragraphs_add_text(paragraphs,
                                   "No verdict: the search has unfinished rounds. Run the sweep again to resume it.");
    else
        report_paragraphs_add_text(
            paragraphs, "No verdict: %" PRId64 " of %" PRId64 " jobs have finished. Run the sweep again to resume it.",
            finished_count, planned_count);
}

void section_add_verdict_summary(Report *report, const ReportContext *context)
{
    ReportParagraphs *paragraphs;
    if (context->primary_tests->len) {
        paragraphs = report_add_paragraphs(report, "answer", "Summary, with differences in percentage points of %s",
                                           context->metric_name);
        add_verdicts(paragraphs, context);
        section_add_pooled_verdicts(paragraphs, context);
        section_add_slice_verdicts(paragraphs, context);
        add_qualifications(paragraphs, context);
    } else {
        paragraphs = report_add_paragraphs(report, "answer", "Summary");
        explain_missing_verdicts(paragraphs, context);
    }
    const char *exclusions = section_describe_excluded_jobs(context);
    if (*exclusions)
        report_paragraphs_add_text(paragraphs, "%s", exclusions);
    size_t failed_count = (size_t)row_get_integer(context->study, "failed");
    if (failed_count)
        report_paragraphs_add_text(paragraphs, "%zu job%s failed; the notes list the missing seeds.", failed_count,
                                   string_get_plural_suffix(failed_count));
}

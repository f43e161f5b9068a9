/* The comparisons that are pooled over corpora. */
#include <inttypes.h>
#include <math.h>

#include "core/schema/hdf5_paths.h"
#include "results/report/sections/score_table.h"

static void add_pooled_sentence(ReportParagraphs *paragraphs, const ReportContext *context, const Row *test)
{
    int64_t corpus_count = row_get_integer(test, "corpus_count");
    const char *verdict = row_get_string(test, "verdict"), *relation = row_get_string(test, "relation");
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "%s against %s%s%s%s: %s", row_get_string(test, "a_system"), row_get_string(test, "b_system"),
                    g_str_equal(relation, "all") ? "" : " on ",
                    g_str_equal(relation, "all") ? "" : display_names_get_text(context->display_names, relation),
                    section_has_string(test, "family", "exploratory") ? " (exploratory)" : "",
                    *verdict ? verdict : "no results");
    if (*verdict && !isnan(row_get_double(test, "difference")))
        g_string_append_printf(text, " (%+.1f)", 100 * row_get_double(test, "difference"));
    g_string_append_printf(text, " on average over these %" PRId64 " corpora (%s)", corpus_count,
                           row_get_string(test, "corpora"));
    for (StringList direction = STRING_LIST("better", "worse"); *direction; direction++) {
        int64_t replication_count = row_get_integer(test, string_intern_printf("%s_count", *direction));
        if (replication_count)
            g_string_append_printf(text, "; %s on at least %" PRId64 " of %" PRId64 " corpora", *direction,
                                   replication_count, corpus_count);
    }
    report_paragraphs_add_text(paragraphs, "%s.", text->str);
}

void section_add_pooled_verdicts(ReportParagraphs *paragraphs, const ReportContext *context)
{
    g_autoptr(GPtrArray) tests = rows_select_rows(context->pooled_tests, "test", "two_way", true);
    for (size_t i = 0; i < tests->len; i++)
        add_pooled_sentence(paragraphs, context, rows_get_row(tests, i));
    g_autoptr(GPtrArray) pools = array_map_get_rows(context->tables, PATH_SUMMARY "/pools");
    g_autoptr(GPtrArray) rejected_pools = rows_select_rows(pools, "note", "", false);
    g_autoptr(GPtrArray) pools_by_note = rows_group_by_columns(rejected_pools, STRING_LIST("note"));
    for (size_t i = 0; i < pools_by_note->len; i++)
        report_paragraphs_add_text(paragraphs, "The corpora are not pooled, because %s.",
                                   section_get_group_string(pools_by_note->pdata[i], "note"));
}

void section_add_pooled_comparisons(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) tests = rows_select_rows(context->pooled_tests, "test", "two_way", true);
    ReportTable *table = section_add_derived_table(report, context, tests, "pooled",
                                                   "Comparisons pooled over corpora: the two-way test of the "
                                                   "unweighted mean difference. A verdict holds on average "
                                                   "over these corpora, not for others. Better and Worse count the "
                                                   "corpora with that verdict under Holm's correction.");
    report_table_add_column(table, "corpora", nullptr, CELL_TEXT);
    report_table_add_column(table, "corpus_count", "Corpora", CELL_NUMBER);
    report_table_add_column(table, "better_count", "Better", CELL_NUMBER);
    report_table_add_column(table, "worse_count", "Worse", CELL_NUMBER);

    g_autoptr(GPtrArray) random_effects_tests = rows_select_rows(context->pooled_tests, "test", "random_effects", true);
    table = section_add_derived_table(report, context, random_effects_tests, "random_effects",
                                      "Random-effects test: the t-test of the corpora's mean differences. It supports "
                                      "a claim about new corpora if these "
                                      "are a random sample of them, and gives no verdict.");
    report_table_add_column(table, "corpus_count", "Corpora", CELL_NUMBER);
}

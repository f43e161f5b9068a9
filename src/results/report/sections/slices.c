/* The scores and comparisons on slices of the test sets. */
#include "core/schema/hdf5_paths.h"
#include "results/report/sections/score_table.h"

/* Returns the rows of `test_name` that have a verdict. The result borrows them. */
static Rows *select_tested_rows(const ReportContext *context, const char *test_name)
{
    g_autoptr(GPtrArray) tests = rows_select_rows(context->slice_tests, "test", test_name, true);
    return rows_select_rows(tests, "verdict", "", false);
}

/* Only a contrast supports the claim that a difference depends on the slice, so the summary has no other verdicts. */
void section_add_slice_verdicts(ReportParagraphs *paragraphs, const ReportContext *context)
{
    if (!context->slice_tests->len)
        return;
    g_autoptr(GPtrArray) contrasts = select_tested_rows(context, "contrast");
    g_autoptr(GPtrArray) significant = rows_select_rows(contrasts, "verdict", "undecided", false);
    g_autoptr(GPtrArray) differences = rows_select_rows(significant, "verdict", "equivalent", false);
    for (size_t i = 0; i < differences->len; i++) {
        const Row *test = rows_get_row(differences, i);
        report_paragraphs_add_text(
            paragraphs, "%s against %s differs by slice on %s: A − B is %s on %s than on the other pairs (%+.1f).",
            row_get_string(test, "a_system"), row_get_string(test, "b_system"), row_get_string(test, "test_set"),
            row_get_string(test, "verdict"), row_get_string(test, "slice"), 100 * row_get_double(test, "difference"));
    }
    if (!contrasts->len)
        report_paragraphs_add_text(paragraphs, "No slice can be contrasted with the other pairs; the notes say why.");
    else if (!differences->len)
        report_paragraphs_add_text(
            paragraphs, "No contrast of a slice with the other pairs is significant (%u tested).", contrasts->len);
}

void section_add_slice_notes(ReportParagraphs *notes, const ReportContext *context)
{
    g_autoptr(GPtrArray) untested = rows_select_rows(context->slice_tests, "verdict", "", true);
    g_autoptr(GPtrArray) tests_by_note = rows_group_by_columns(untested, STRING_LIST("note"));
    for (size_t note_index = 0; note_index < tests_by_note->len; note_index++) {
        const Rows *tests = tests_by_note->pdata[note_index];
        g_autoptr(GPtrArray) tests_by_slice = rows_group_by_columns(tests, STRING_LIST("slice"));
        size_t other_count = tests_by_slice->len - 1;
        report_paragraphs_add_text(notes, "No %s where %s (%s%s).",
                                   rows_find_row(tests, "test", "two_way") ? "verdict" : "contrast",
                                   section_get_group_string(tests, "note"), section_get_group_string(tests, "slice"),
                                   other_count ? string_intern_printf(" and %zu other slice%s", other_count,
                                                                      string_get_plural_suffix(other_count))
                                               : "");
    }
}

/* One row for each slice of each test set, and one column for each system. */
static void add_score_table(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) scores = array_map_get_rows(context->tables, PATH_SUMMARY "/slices");
    ReportTable *table = report_add_table(report, "slices", "Test %s on each slice in percent, mean ± SD over %s",
                                          context->metric_name, score_table_format_seed_count(context));
    table->is_matrix = true;
    report_table_add_column(table, "test_set",
                            context->test_sets->len > 1 ? section_get_test_set_heading(context) : nullptr, CELL_TEXT);
    report_table_add_column(table, "slice", "Slice", CELL_TEXT);
    /* As text, the counts are repeated in each panel. */
    report_table_add_column(table, "pairs", "Pairs", CELL_TEXT);
    report_table_add_column(table, "documents", "Docs", CELL_TEXT);
    g_autoptr(GPtrArray) scores_by_system = rows_group_by_columns(scores, STRING_LIST("system"));
    for (size_t i = 0; i < scores_by_system->len; i++) {
        const char *system = section_get_group_string(scores_by_system->pdata[i], "system");
        report_table_add_column(table, string_intern_printf("%s:%s", system, context->score_key), system, CELL_MEAN_SD);
    }
    g_autoptr(GPtrArray) scores_by_slice = rows_group_by_columns(scores, STRING_LIST("test_set", "slice"));
    for (size_t slice_index = 0; slice_index < scores_by_slice->len; slice_index++) {
        const Rows *slice_scores = scores_by_slice->pdata[slice_index];
        Row *row = report_table_add_row(table, rows_get_row(slice_scores, 0));
        for (size_t i = 0; i < slice_scores->len; i++) {
            const Row *score_row = rows_get_row(slice_scores, i);
            score_table_set_score_fields(
                row, string_intern_printf("%s:%s", row_get_string(score_row, "system"), context->score_key), score_row,
                context->score_key);
        }
    }
}

void section_add_slices(Report *report, const ReportContext *context)
{
    add_score_table(report, context);
    g_autoptr(GPtrArray) tests = select_tested_rows(context, "two_way"),
                         contrasts = select_tested_rows(context, "contrast");
    section_add_derived_table(
        report, context, tests, "slice_comparisons",
        "Comparisons within each slice, by the two-way test. Different verdicts on two slices do not "
        "show that the slices differ; only a contrast does.");
    section_add_derived_table(report, context, contrasts, "contrasts",
                              "Contrasts: A − B on the slice minus A − B on the other pairs, by the two-way test.");
}

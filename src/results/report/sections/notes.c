/* The notes that qualify a report's scores and verdicts. */
#include <math.h>

#include "core/schema/hdf5_paths.h"
#include "results/report/sections/report_context.h"

constexpr size_t MAX_SUBJECTS_PER_NOTE = 4; /* the rest are only counted */

/* `row` is from the table of tests or of systems. */
static void append_subject(GString *text, const Row *row)
{
    if (row_find_value(row, "a_system"))
        g_string_append_printf(text, "%s against %s", row_get_string(row, "a_system"), row_get_string(row, "b_system"));
    else
        g_string_append(text, row_get_string(row, "system"));
    const char *class_name = row_find_string(row, "class", "");
    g_string_append_printf(text, " on %s", *class_name ? class_name : row_get_string(row, "test_set"));
}

/* Adds the note "PREFIX: VALUE (SUBJECTS)." for each non-empty value of `column`, listing the rows that have it. */
static void add_notes_by_value(ReportParagraphs *notes, const Rows *rows, const char *column, const char *prefix)
{
    g_autoptr(GPtrArray) non_empty_rows = rows_select_rows(rows, column, "", false);
    g_autoptr(GPtrArray) groups = rows_group_by_columns(non_empty_rows, STRING_LIST(column));
    for (size_t group_index = 0; group_index < groups->len; group_index++) {
        const Rows *group = groups->pdata[group_index];
        g_autoptr(GString) subjects = g_string_new(nullptr);
        for (size_t i = 0; i < MIN(group->len, MAX_SUBJECTS_PER_NOTE); i++)
            append_subject(g_string_append(subjects, section_get_list_separator(i, group->len)),
                           rows_get_row(group, i));
        if (group->len > MAX_SUBJECTS_PER_NOTE)
            g_string_append_printf(subjects, " and %zu more", group->len - MAX_SUBJECTS_PER_NOTE);
        report_paragraphs_add_text(notes, "%s: %s (%s).", prefix, section_get_group_string(group, column),
                                   subjects->str);
    }
}

static void add_sampling_unit_note(ReportParagraphs *notes, const ReportContext *context)
{
    for (size_t i = 0; i < context->test_sets->len; i++) {
        if (row_get_integer(rows_get_row(context->test_sets, i), "documents"))
            continue;
        report_paragraphs_add_text(notes, "The test pairs have fewer than two named documents, so each pair is treated "
                                          "as an independent sample. If pairs share documents, add a doc column.");
        return;
    }
}

static void add_method_notes(ReportParagraphs *notes, const ReportContext *context)
{
    if (row_get_integer(context->study, "amended"))
        report_paragraphs_add_text(notes,
                                   "The test, correction, significance level or margin differs from the one that "
                                   "the sweep file declared; state this if you publish these verdicts. The options of "
                                   "report are not stored in /history, so later reports will not disclose them.");
    if (!row_get_integer(context->study, "samples_documents"))
        report_paragraphs_add_text(notes,
                                   "This test treats the test set as fixed, so its verdicts do not generalise to "
                                   "new text. Those of the two-way test do.");
    else if (!context->primary_method.is_two_way && context->has_folds)
        report_paragraphs_add_text(notes, "Folds share training data, and only the two-way test accounts for that "
                                          "dependence.");
    if (rows_find_row(context->primary_tests, "family", "exploratory"))
        report_paragraphs_add_text(notes, "An exploratory comparison is one that the sweep file did not declare. It is "
                                          "corrected as an additional member of the declared family, but not for other "
                                          "comparisons that you may have requested.");
}

static void add_test_data_note(ReportParagraphs *notes, const ReportContext *context)
{
    for (size_t i = 0; i < context->primary_tests->len; i++) {
        const Row *test = rows_get_row(context->primary_tests, i);
        if (!isinf(row_get_double(test, "seeds_needed")))
            continue;
        const Row *test_set = rows_find_row(context->test_sets, "test_set", row_get_string(test, "test_set"));
        report_paragraphs_add_text(
            notes,
            "\"More test data\" means that the size of the test set limits the power: no number "
            "of seeds is likely to detect a difference as small as the margin.%s",
            row_get_integer(test_set, "folds") ? "" : " With folds: 10, every pair of the corpus is tested.");
        return;
    }
}

/* The advice does not depend on any verdict, since adding seeds only to undecided comparisons selects false ones. */
static void add_seed_advice(ReportParagraphs *notes, const ReportContext *context)
{
    for (size_t i = 0; i < context->primary_tests->len; i++) {
        const Row *test = rows_get_row(context->primary_tests, i);
        double required_count = row_get_double(test, "seeds_needed");
        if (section_has_string(test, "b", "chance") || section_has_string(test, "verdict", "") ||
            isinf(required_count) || required_count <= (double)row_get_integer(test, "seeds"))
            continue;
        if (!context->sweep->metadata->max_seed_count)
            report_paragraphs_add_text(
                notes, "More seeds would narrow some intervals. Use seed: auto, which adds seeds until the test set "
                       "limits the precision. Adding seeds until a verdict changes gives false positives.");
        else if (row_get_integer(test, "seeds") >= context->sweep->metadata->max_seed_count)
            report_paragraphs_add_text(notes,
                                       "seed: auto stopped at max_seeds; a higher limit would narrow some intervals.");
        else
            continue;
        return;
    }
}

/* Explains each dash in the t-test column, which is shown next to the two-way test. */
static void add_undefined_t_test_notes(ReportParagraphs *notes, const ReportContext *context)
{
    g_autoptr(GPtrArray) undefined_tests = g_ptr_array_new();
    for (size_t i = 0; i < context->tests->len; i++) {
        Row *test = rows_get_row(context->tests, i);
        if (section_has_string(test, "test", "paired_t") && isnan(row_get_double(test, "p")))
            g_ptr_array_add(undefined_tests, test);
    }
    add_notes_by_value(notes, undefined_tests, "note", "The paired t-test is undefined");
}

static void add_package_notes(ReportParagraphs *notes, const ReportContext *context)
{
    g_autoptr(GPtrArray) versions = array_map_get_rows(context->tables, PATH_SUMMARY "/packages");
    g_autoptr(GPtrArray) groups = rows_group_by_columns(versions, STRING_LIST("model", "package"));
    for (size_t group_index = 0; group_index < groups->len; group_index++) {
        const Rows *group = groups->pdata[group_index];
        g_autoptr(GString) list = g_string_new(nullptr);
        for (size_t i = 0; i < group->len; i++)
            g_string_append_printf(list, "%s%s", section_get_list_separator(i, group->len),
                                   row_get_string(rows_get_row(group, i), "version"));
        if (group->len > 1)
            report_paragraphs_add_text(notes,
                                       "The jobs of %s ran on different versions of a package: %s %s. To run them all "
                                       "again, change the program's version.",
                                       section_get_group_string(group, "model"),
                                       section_get_group_string(group, "package"), list->str);
    }
}

static void add_overlap_notes(ReportParagraphs *notes, const ReportContext *context)
{
    g_autoptr(GPtrArray) groups = rows_group_by_columns(context->test_sets, STRING_LIST("corpus", "test_corpus"));
    for (size_t i = 0; i < groups->len; i++) {
        const Row *test_set = rows_get_row(groups->pdata[i], 0);
        size_t overlap_count = (size_t)row_get_integer(test_set, "overlap");
        if (overlap_count)
            report_paragraphs_add_text(
                notes, "The transfer from %s to %s omits %zu test pair%s whose text the training corpus contains.",
                row_get_string(test_set, "corpus"), row_get_string(test_set, "test_corpus"), overlap_count,
                string_get_plural_suffix(overlap_count));
    }
}

void section_add_notes(Report *report, const ReportContext *context)
{
    ReportParagraphs *notes = report_add_paragraphs(report, "notes", "Notes");
    add_notes_by_value(notes, context->systems, "missing", "Missing seeds, excluded from the starred means");
    add_notes_by_value(notes, context->systems, "no_positives", "Seeds that predict no positives, scored as F1 0");
    add_package_notes(notes, context);
    add_overlap_notes(notes, context);
    if (!context->primary_tests->len)
        return;
    add_sampling_unit_note(notes, context);
    add_method_notes(notes, context);
    add_test_data_note(notes, context);
    add_seed_advice(notes, context);
    section_add_slice_notes(notes, context);
    g_autoptr(GPtrArray) pooled_tests = rows_select_rows(context->pooled_tests, "test", "two_way", true);
    add_notes_by_value(notes, pooled_tests, "left_out",
                       "Seeds excluded from a pooled test because a corpus has no result");
    add_notes_by_value(notes, context->pooled_tests, "note", "Caution");
    add_notes_by_value(notes, context->primary_tests, "left_out",
                       "Seeds excluded from a paired test because one system has no result");
    add_notes_by_value(notes, context->primary_tests, "note", "Caution");
    if (context->primary_method.is_two_way)
        add_undefined_t_test_notes(notes, context);
}

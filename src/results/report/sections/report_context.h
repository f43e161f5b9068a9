/* The data that the sections of a sweep's report are made from, and the sections themselves. */
#pragma once

#include "core/schema/job_result.h"
#include "core/schema/sweep_record.h"
#include "results/report/display_names.h"
#include "results/report/report.h"

/* How the results of one hypothesis test are presented. */
typedef struct TestPresentation {
    bool is_two_way;
    bool has_p_value, has_interval; /* the interval is that of the difference */
    const char *statistic_heading;  /* for a test without a p-value; otherwise nullptr */
} TestPresentation;

/* docs/reports.md lists the columns of the tables. */
typedef struct ReportContext {
    const SweepRecord *sweep;
    bool is_running;            /* a run is writing the results */
    const ArrayMap *tables;     /* tests/ and summary/ */
    const Row *study;           /* summary/study */
    bool is_for_programs;       /* the format is CSV or JSON */
    DisplayNames display_names; /* already applied to `tables`; empty for CSV and JSON */
    const Rows *test_sets, *systems;
    const Rows *tests, *pooled_tests, *slice_tests; /* the rows of /tests: on one complete test set, and the others */
    const Rows *primary_tests; /* the rows of `tests` for the method whose verdicts the report states; may be empty */
    TestPresentation primary_method;
    bool has_binary_relation;
    bool has_folds, has_fixed_split; /* whether some test set is of that kind */
    const char *score_key;           /* the column of the score that is shown: "f1" or "accuracy" */
    const char *score_name;          /* "F1" or "accuracy" */
    const char *metric_name;         /* such as "F1" or "macro-F1" */
    const char *task_description;    /* such as "implicit discourse relations" */
} ReportContext;

/* Each of these appends its blocks to `report`. They are in the order of the report. */

/* The verdicts in words, or the reason that there are none. */
void section_add_verdict_summary(Report *report, const ReportContext *context);
/* The main table of a paper. */
void section_add_main_table(Report *report, const ReportContext *context);
/* The tables of test scores. */
void section_add_scores(Report *report, const ReportContext *context);
/* One table for each family of comparisons. */
void section_add_comparisons(Report *report, const ReportContext *context);
/* The tables of the tests that are pooled over corpora. */
void section_add_pooled_comparisons(Report *report, const ReportContext *context);
/* The tables of scores, comparisons and contrasts on slices. */
void section_add_slices(Report *report, const ReportContext *context);
/* Missing seeds, and whatever else qualifies a score or a verdict. */
void section_add_notes(Report *report, const ReportContext *context);
/* The tables of failed jobs, selected settings, dimensions, confusion matrices and pair counts. */
void section_add_details(Report *report, const ReportContext *context);
/* A methods paragraph for a paper and, if `should_add_references`, the works that it cites. */
void section_add_methods(Report *report, const ReportContext *context, bool should_add_references);

/* Each of these appends its paragraphs to the summary or the notes. */
void section_add_pooled_verdicts(ReportParagraphs *paragraphs, const ReportContext *context);
void section_add_slice_verdicts(ReportParagraphs *paragraphs, const ReportContext *context);
void section_add_slice_notes(ReportParagraphs *notes, const ReportContext *context);

/* Appends the table `key` of `tests`, which are pooled or on slices, and returns it. Its caption is `description`,
   followed by the correction. */
ReportTable *section_add_derived_table(Report *report, const ReportContext *context, const Rows *tests, const char *key,
                                       const char *description);

/* Each of these appends sentences of the methods paragraph that start with a space. */
void section_append_corpora(GString *text, const ReportContext *context);
void section_append_models(GString *text, const ReportContext *context);
void section_append_search_space(GString *text, const ReportContext *context);
void section_append_selected_settings(GString *text, const ReportContext *context);
/* Appends the block of references for the citations in `methods_text`. */
void section_add_references(Report *report, const char *methods_text);

/* Returns the sentences that list the finished jobs which the report leaves out, or "". Interned. */
const char *section_describe_excluded_jobs(const ReportContext *context);
/* Appends a space and the sentence that discloses how the analysis differs from those in the sweep's history, unless it
   differs from none. */
void section_append_analysis_changes(GString *text, const ReportContext *context);

/* Returns the text that precedes item `item_index` of `item_count` in a sentence: "", ", " or " and ". */
static inline const char *section_get_list_separator(size_t item_index, size_t item_count)
{
    return !item_index ? "" : item_index + 1 == item_count ? " and " : ", ";
}

/* Appends `items` as in "a, b and c". */
static inline void section_append_list(GString *text, StringList items)
{
    size_t item_count = string_list_get_count(items);
    for (size_t i = 0; i < item_count; i++)
        g_string_append_printf(text, "%s%s", section_get_list_separator(i, item_count), items[i]);
}

/* Returns `text`, which is not empty, with its first letter in upper case. Interned. */
static inline const char *section_capitalise(const char *text)
{
    return string_intern_printf("%c%s", g_ascii_toupper(*text), text + 1);
}

/* Returns the heading of a column of test sets. */
static inline const char *section_get_test_set_heading(const ReportContext *context)
{
    return context->test_sets->len && *row_get_string(rows_get_row(context->test_sets, 0), "corpus") ? "Test set"
                                                                                                     : "Relation";
}

/* Returns the string in `column` that all rows of the non-empty `group` share. */
static inline const char *section_get_group_string(const Rows *group, const char *column)
{
    return row_get_string(rows_get_row(group, 0), column);
}

/* Returns whether the string in `column` of `row` equals `string`. */
static inline bool section_has_string(const Row *row, const char *column, const char *string)
{
    return g_str_equal(row_get_string(row, column), string);
}

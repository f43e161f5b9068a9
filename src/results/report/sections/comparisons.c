/* The tables of hypothesis tests. */
#include <math.h>

#include "results/report/sections/report_context.h"

/* The two-way test, the paired t-test and one that the user selects. More means that all were requested. */
constexpr size_t MAX_DEFAULT_METHOD_COUNT = 3;
/* A larger estimate is too imprecise to state, since it divides by a variance near 0. */
constexpr double MAX_STATED_SEED_COUNT = 50;

typedef struct FamilyPresentation {
    const char *family_name, *table_key, *title;
} FamilyPresentation;

static const FamilyPresentation FAMILY_PRESENTATIONS[] = {
    {"models", "comparisons", "Comparisons"},
    {"classes", "class_comparisons", "Comparisons on each class"},
    {"chance", "chance",
     "Comparisons with chance, the expected score of a random classifier at each run's own prediction rates"},
    {"exploratory", "exploratory", "Exploratory comparisons"}};

static const FamilyPresentation *get_family_presentation(const char *family_name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FAMILY_PRESENTATIONS); i++)
        if (g_str_equal(FAMILY_PRESENTATIONS[i].family_name, family_name))
            return &FAMILY_PRESENTATIONS[i];
    g_assert_not_reached();
}

/* Returns the seeds that `test` requires, or "". It depends on neither the difference nor the verdict. */
static const char *format_requirement(const ReportContext *context, const Row *test)
{
    double seed_count = row_get_double(test, "seeds_needed");
    if (isinf(seed_count))
        return "more test data";
    if (seed_count <= (double)row_get_integer(test, "seeds"))
        return "enough";
    if (seed_count <= MAX_STATED_SEED_COUNT)
        return string_intern_printf("about %.0f seeds", seed_count);
    /* Without a margin, the estimate is also undefined if only the seeds contribute variance. */
    if (!isnan(seed_count) ||
        (row_get_integer(context->study, "samples_documents") && row_get_integer(test, "seeds") > 1))
        return string_intern_printf("over %.0f seeds",
                                    fmax(MAX_STATED_SEED_COUNT, (double)row_get_integer(test, "seeds")));
    return "";
}

/* Adds the columns that identify a comparison, hiding those that are the same in all `tests`. */
static void add_comparison_columns(ReportTable *table, const ReportContext *context, const Rows *tests)
{
    g_autoptr(GPtrArray) tests_by_b = rows_group_by_columns(tests, STRING_LIST("b_system"));
    g_autoptr(GPtrArray) tests_by_test_set = rows_group_by_columns(tests, STRING_LIST("test_set"));
    const Row *first_test = rows_get_row(tests, 0);
    bool is_only_multi_class = tests_by_test_set->len == 1 && section_has_string(first_test, "relation", "all");
    bool is_only_chance = tests_by_b->len == 1 && section_has_string(first_test, "b", "chance");
    report_table_add_column(table, "test_set", is_only_multi_class ? nullptr : section_get_test_set_heading(context),
                            CELL_TEXT);
    report_table_add_column(table, "slice", "Slice", CELL_TEXT);
    report_table_add_column(table, "class", "Class", CELL_TEXT);
    report_table_add_column(table, "a_system", is_only_chance ? "Model" : "A", CELL_TEXT);
    report_table_add_column(table, "b_system", is_only_chance ? nullptr : "B", CELL_TEXT);
    report_table_add_column(table, "a_score", is_only_chance ? section_capitalise(context->score_name) : nullptr,
                            CELL_PERCENT);
    report_table_add_column(table, "b_score", is_only_chance ? "Chance" : nullptr, CELL_PERCENT);
    report_table_add_column(table, "difference",
                            is_only_chance                                       ? "Gain"
                            : section_has_string(first_test, "test", "contrast") ? "Contrast"
                                                                                 : "A − B",
                            CELL_SIGNED_PERCENT);
    static const char *const HIDDEN_KEYS[] = {"relation",   "corpus",     "test_corpus", "a",       "b",
                                              "a_settings", "b_settings", "a_tried",     "b_tried", "family",
                                              "test",       "seeds",      "left_out",    "note"};
    for (size_t i = 0; i < G_N_ELEMENTS(HIDDEN_KEYS); i++)
        report_table_add_column(table, HIDDEN_KEYS[i], nullptr, CELL_TEXT);
}

static void add_statistic_columns(ReportTable *table, const char *heading, bool should_show_bounds)
{
    report_table_add_column(table, "statistic", heading, CELL_THREE_DECIMALS);
    report_table_add_column(table, "statistic_low", should_show_bounds ? "Low" : nullptr, CELL_THREE_DECIMALS);
    report_table_add_column(table, "statistic_high", should_show_bounds ? "High" : nullptr, CELL_THREE_DECIMALS);
}

static const char *format_interval_heading(const ReportContext *context)
{
    return string_intern_printf("%g%% interval", 100 * (1 - row_get_double(context->study, "alpha")));
}

static void add_result_columns(ReportTable *table, const ReportContext *context, bool is_chance_family)
{
    TestPresentation method = context->primary_method;
    report_table_add_column(table, "", method.has_interval ? format_interval_heading(context) : nullptr,
                            CELL_SIGNED_INTERVAL);
    add_statistic_columns(table, method.statistic_heading, !method.has_p_value);
    report_table_add_column(table, "p", nullptr, CELL_P_VALUE);
    report_table_add_column(table, "p_adjusted", method.has_p_value ? "p" : nullptr, CELL_P_VALUE);
    if (method.is_two_way)
        report_table_add_column(table, "paired_t_p_adjusted", "t-test", CELL_P_VALUE);
    else
        report_table_add_column(table, "two_way_p_adjusted", "Two-way", CELL_P_VALUE);
    report_table_add_column(table, "p_equivalence_adjusted", nullptr, CELL_P_VALUE);
    report_table_add_column(table, "verdict", "Verdict", CELL_TEXT);
    report_table_add_column(table, "needs", is_chance_family ? nullptr : "Required seeds", CELL_TEXT);
    report_table_add_column(table, "seeds_needed", nullptr, CELL_NUMBER);
    report_table_add_column(table, "floor", nullptr, CELL_PERCENT);
}

/* Returns one row for each comparison: that of the primary method, with METHOD_p_adjusted of every method. */
static Rows *join_methods(const ReportContext *context, const GPtrArray *tests_by_comparison)
{
    Rows *joined_rows = rows_new();
    for (size_t comparison_index = 0; comparison_index < tests_by_comparison->len; comparison_index++) {
        const Rows *tests = tests_by_comparison->pdata[comparison_index];
        Row *row = row_copy(rows_find_row(tests, "test", row_get_string(context->study, "test")));
        for (size_t i = 0; i < tests->len; i++) {
            const Row *test = rows_get_row(tests, i);
            g_autofree char *key = g_strconcat(row_get_string(test, "test"), "_p_adjusted", nullptr);
            row_set_double(row, key, row_get_double(test, "p_adjusted"));
        }
        row_set_string(row, "needs", format_requirement(context, row));
        g_ptr_array_add(joined_rows, row);
    }
    return joined_rows;
}

/* Returns a sentence about the non-empty `tests` that starts with a space. Interned. */
static const char *describe_correction(const ReportContext *context, const Rows *tests)
{
    return string_intern_printf(" The p-values are adjusted by %s in a family of %zu; intervals are unadjusted.",
                                row_get_string(context->study, "correction_title"),
                                (size_t)row_get_integer(rows_get_row(tests, 0), "family_size"));
}

ReportTable *section_add_derived_table(Report *report, const ReportContext *context, const Rows *tests, const char *key,
                                       const char *description)
{
    ReportTable *table =
        report_add_table(report, key, "%s%s", description, tests->len ? describe_correction(context, tests) : "");
    if (!tests->len)
        return table;
    add_comparison_columns(table, context, tests);
    report_table_add_column(table, "", format_interval_heading(context), CELL_SIGNED_INTERVAL);
    add_statistic_columns(table, nullptr, false);
    report_table_add_column(table, "p", nullptr, CELL_P_VALUE);
    report_table_add_column(table, "p_adjusted", "p", CELL_P_VALUE);
    report_table_add_column(table, "p_equivalence_adjusted", nullptr, CELL_P_VALUE);
    report_table_add_column(table, "verdict", "Verdict", CELL_TEXT)->display_key = string_intern("qualified_verdict");
    for (size_t i = 0; i < tests->len; i++) {
        Row *row = report_table_add_row(table, rows_get_row(tests, i));
        if (section_has_string(row, "family", "exploratory") && !section_has_string(row, "verdict", ""))
            row_set_string(row, "qualified_verdict",
                           string_intern_printf("%s (exploratory)", row_get_string(row, "verdict")));
    }
    return table;
}

static void add_family_table(Report *report, const ReportContext *context, const Rows *tests, bool is_first_family)
{
    const FamilyPresentation *family = get_family_presentation(section_get_group_string(tests, "family"));
    g_autoptr(GString) caption = g_string_new(nullptr);
    g_string_printf(caption, "%s, by %s.", family->title, row_get_string(context->study, "test_title"));
    if (context->primary_method.has_p_value)
        g_string_append(caption, describe_correction(context, tests));
    if (context->primary_method.is_two_way && is_first_family)
        g_string_append(caption, " The t-test samples only seeds, and treats the test set as fixed.");
    ReportTable *table = report_add_table(report, family->table_key, "%s", caption->str);
    add_comparison_columns(table, context, tests);
    add_result_columns(table, context, g_str_equal(family->family_name, "chance"));
    for (size_t i = 0; i < tests->len; i++)
        report_table_add_row(table, rows_get_row(tests, i));
}

static void add_all_tests_table(Report *report, const ReportContext *context, const GPtrArray *tests_by_comparison)
{
    ReportTable *table =
        report_add_table(report, "all_tests",
                         "All tests, with adjusted p-values. The statistic is t, W+, the violation ratio or P(A > B).");
    add_comparison_columns(table, context, context->tests);
    report_table_add_column(table, "test", "Test", CELL_TEXT);
    add_statistic_columns(table, "Statistic", false);
    report_table_add_column(table, "", nullptr, CELL_SIGNED_INTERVAL);
    report_table_add_column(table, "p", nullptr, CELL_P_VALUE);
    report_table_add_column(table, "p_adjusted", "p", CELL_P_VALUE);
    report_table_add_column(table, "verdict", "Verdict", CELL_TEXT);
    for (size_t comparison_index = 0; comparison_index < tests_by_comparison->len; comparison_index++) {
        const Rows *tests = tests_by_comparison->pdata[comparison_index];
        for (size_t i = 0; i < tests->len; i++)
            report_table_add_row(table, rows_get_row(tests, i));
    }
}

void section_add_comparisons(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) tests_by_comparison =
        rows_group_by_columns(context->tests, STRING_LIST("test_set", "class", "a_system", "b_system"));
    g_autoptr(GPtrArray) joined_rows = join_methods(context, tests_by_comparison);
    g_autoptr(GPtrArray) rows_by_family = rows_group_by_columns(joined_rows, STRING_LIST("family"));
    for (size_t i = 0; i < rows_by_family->len; i++)
        add_family_table(report, context, rows_by_family->pdata[i], i == 0);
    if (context->tests->len > MAX_DEFAULT_METHOD_COUNT * tests_by_comparison->len)
        add_all_tests_table(report, context, tests_by_comparison);
}

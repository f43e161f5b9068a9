/* The main table of a paper: systems by test sets, with the best score in bold and marks for significant differences.
 */
#include <math.h>

#include "core/schema/hdf5_paths.h"
#include "results/report/sections/score_table.h"

typedef struct MainTable {
    const ReportContext *context;
    Rows *columns; /* rows of summary/test_sets, and of summary/pools after the last test set of each pool */
    Rows *scores;  /* score rows of the trivial baselines, and then of the systems */
    Rows *tests;   /* the comparisons with the baseline, including the pooled ones */
} MainTable;

static bool is_pooled(const Row *row)
{
    return section_has_string(row, "corpus", POOLED_CORPUS_NAME);
}

static bool is_in_pool(const Row *row, const Row *pool)
{
    return section_has_string(row, "relation", row_get_string(pool, "relation")) &&
           section_has_string(row, "corpus", row_get_string(row, "test_corpus"));
}

/* The own test sets of each relation and their mean precede the transfers, which the mean excludes. */
static Rows *list_columns(const ReportContext *context, const Rows *pools)
{
    Rows *columns = g_ptr_array_new();
    g_autoptr(GPtrArray) groups = rows_group_by_columns(context->test_sets, STRING_LIST("relation"));
    for (size_t group_index = 0; group_index < groups->len; group_index++) {
        const Rows *group = groups->pdata[group_index];
        for (size_t i = 0; i < group->len; i++)
            if (is_in_pool(rows_get_row(group, i), rows_get_row(group, 0)))
                g_ptr_array_add(columns, rows_get_row(group, i));
        Row *pool = rows_find_row(pools, "relation", section_get_group_string(group, "relation"));
        if (pool)
            g_ptr_array_add(columns, pool);
        for (size_t i = 0; i < group->len; i++)
            if (!is_in_pool(rows_get_row(group, i), rows_get_row(group, 0)))
                g_ptr_array_add(columns, rows_get_row(group, i));
    }
    return columns;
}

/* Appends to `baselines` the mean of each trivial baseline over the corpora of `pool`. */
static void add_baseline_means(Rows *baselines, const Row *pool, const char *score_key)
{
    g_autoptr(GPtrArray) groups = rows_group_by_columns(baselines, STRING_LIST("baseline"));
    for (size_t group_index = 0; group_index < groups->len; group_index++) {
        const Rows *group = groups->pdata[group_index];
        double sum = 0;
        size_t corpus_count = 0;
        for (size_t i = 0; i < group->len; i++) {
            bool is_member = is_in_pool(rows_get_row(group, i), pool);
            sum += is_member ? row_get_double(rows_get_row(group, i), score_key) : 0;
            corpus_count += is_member;
        }
        if (!corpus_count)
            continue;
        Row *row = rows_add_row(baselines);
        row_set_fields(row, pool);
        row_set_string(row, "baseline", section_get_group_string(group, "baseline"));
        row_set_double(row, score_key, sum / (double)corpus_count);
    }
}

/* Returns the comparisons with the requested baseline or, if there is none, with the only model that the declared
   comparisons have as B. The result borrows its rows. */
static Rows *select_baseline_tests(const ReportContext *context)
{
    g_autoptr(GPtrArray) tests = rows_select_rows(context->primary_tests, "class", "", true);
    if (context->primary_method.is_two_way)
        g_ptr_array_extend_and_steal(tests, rows_select_rows(context->pooled_tests, "test", "two_way", true));
    Rows *selected = g_ptr_array_new();
    bool has_request = *row_get_string(context->study, "baseline");
    for (size_t i = 0; i < tests->len; i++) {
        Row *test = rows_get_row(tests, i);
        if (has_request ? row_get_integer(test, "against_baseline") : !section_has_string(test, "b", "chance"))
            g_ptr_array_add(selected, test);
    }
    g_autoptr(GPtrArray) tests_by_b = rows_group_by_columns(selected, STRING_LIST("b_system"));
    if (!has_request && tests_by_b->len != 1)
        g_ptr_array_set_size(selected, 0);
    if (!has_request && context->primary_tests->len && !selected->len)
        log_notice("the main table has no significance marks; select the model to compare with by --baseline MODEL");
    return selected;
}

/* Returns the verdict of `score_row` against the baseline, or "". If it is compared with several systems, it is better
   or worse only if it is so against each. */
static const char *find_verdict(const MainTable *main_table, const Row *score_row)
{
    const char *verdict = "";
    for (size_t i = 0; i < main_table->tests->len; i++) {
        const Row *test = rows_get_row(main_table->tests, i);
        if (!section_has_string(test, "test_set", row_get_string(score_row, "test_set")) ||
            !section_has_string(test, "a_system", row_find_string(score_row, "system", "")) ||
            (is_pooled(test) && row_get_integer(test, "corpus_count") != row_get_integer(score_row, "corpus_count")))
            continue;
        verdict =
            *verdict && !section_has_string(test, "verdict", verdict) ? "undecided" : row_get_string(test, "verdict");
    }
    return verdict;
}

/* Returns the score of `score_row` as it is printed, so that scores which look equal are both in bold. */
static double get_rounded_score(const MainTable *main_table, const Row *score_row)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double score = 100 * row_get_double(score_row, main_table->context->score_key);
    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.1f", score), nullptr);
}

/* Returns a new row with the highest rounded score of each test set, under its name. */
static Row *find_best_scores(const MainTable *main_table)
{
    Row *best_scores = row_new();
    for (size_t i = 0; i < main_table->scores->len; i++) {
        const Row *score_row = rows_get_row(main_table->scores, i);
        const char *test_set = row_get_string(score_row, "test_set");
        row_set_double(best_scores, test_set,
                       fmax(row_find_double(best_scores, test_set, NAN), get_rounded_score(main_table, score_row)));
    }
    return best_scores;
}

/* Appends one row to `table` for each value of `name_column` in the score rows that have it. */
static void add_rows(ReportTable *table, const MainTable *main_table, const char *name_column)
{
    g_autoptr(Row) best_scores = find_best_scores(main_table);
    g_autoptr(GHashTable) rows_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < main_table->scores->len; i++) {
        const Row *score_row = rows_get_row(main_table->scores, i);
        const char *name = row_find_string(score_row, name_column, nullptr);
        if (!name)
            continue;
        Row *row = g_hash_table_lookup(rows_by_name, name);
        if (!row)
            g_hash_table_insert(rows_by_name, (void *)name, row = score_table_add_identifying_row(table, score_row));
        const char *test_set = row_get_string(score_row, "test_set"), *key = score_table_get_column_key(test_set);
        score_table_set_score_fields(row, key, score_row, main_table->context->score_key);
        row_set_integer(row, string_intern_printf("%s_best", key),
                        get_rounded_score(main_table, score_row) == row_get_double(best_scores, test_set));
        row_set_string(row, string_intern_printf("%s_verdict", key), find_verdict(main_table, score_row));
    }
}

static const char *format_heading(const ReportContext *context, const Row *column, bool has_several_relations)
{
    const char *corpus = row_get_string(column, "corpus"), *test_corpus = row_get_string(column, "test_corpus");
    const char *test_set = row_get_string(column, "test_set");
    if (!*corpus)
        return !g_str_equal(test_set, "all") ? test_set
               : has_several_relations       ? "All classes"
                                             : section_capitalise(context->metric_name);
    const char *corpora = is_pooled(column)                  ? "Mean"
                          : g_str_equal(corpus, test_corpus) ? corpus
                                                             : string_intern_printf("%s → %s", corpus, test_corpus);
    return has_several_relations
               ? string_intern_printf(
                     "%s: %s", display_names_get_text(context->display_names, row_get_string(column, "relation")),
                     corpora)
               : corpora;
}

/* Appends the size of the family in which the unpooled `tests` are corrected. Exploratory tests enlarge only their own.
 */
static void append_family_size(GString *caption, const Rows *tests)
{
    size_t min_size = SIZE_MAX, max_size = 0;
    for (size_t i = 0; i < tests->len; i++) {
        if (is_pooled(rows_get_row(tests, i)))
            continue;
        size_t size = (size_t)row_get_integer(rows_get_row(tests, i), "family_size");
        min_size = MIN(min_size, size);
        max_size = MAX(max_size, size);
    }
    g_string_append_printf(caption, " in a family of %zu comparison%s", min_size, string_get_plural_suffix(min_size));
    if (max_size > min_size)
        g_string_append_printf(caption, " (%zu for the post hoc tests)", max_size);
}

static void append_mark_legend(GString *caption, const MainTable *main_table)
{
    const ReportContext *context = main_table->context;
    const Rows *tests = main_table->tests;
    g_autoptr(GPtrArray) tests_by_b = rows_group_by_columns(tests, STRING_LIST("b_system"));
    const char *baseline =
        tests_by_b->len == 1 ? section_get_group_string(tests, "b_system")
                             : string_intern_printf("%s with the same reported settings",
                                                    display_names_get_text(context->display_names,
                                                                           row_get_string(context->study, "baseline")));
    g_string_append_printf(caption, " † and ‡: significantly better and worse than %s at the %g%% level, by %s",
                           baseline, 100 * row_get_double(context->study, "alpha"),
                           row_get_string(context->study, "test_title"));
    if (context->primary_method.has_p_value) {
        g_string_append_printf(caption, ", with %s", row_get_string(context->study, "correction_title"));
        append_family_size(caption, tests);
    }
    if (rows_find_row(tests, "corpus", POOLED_CORPUS_NAME))
        g_string_append(caption, "; for the mean, by the same test pooled over these corpora");
    g_string_append_c(caption, '.');
    if (rows_find_row(tests, "family", "exploratory") || row_get_integer(context->study, "amended"))
        g_string_append(caption, " This analysis includes tests that were specified post hoc.");
}

/* Returns the caption, which the caller frees. */
static char *format_caption(const MainTable *main_table)
{
    const ReportContext *context = main_table->context;
    GString *caption = g_string_new(nullptr);
    const char *relation = main_table->columns->len ? section_get_group_string(main_table->columns, "relation") : "all";
    g_autoptr(GPtrArray) other_relations = rows_select_rows(main_table->columns, "relation", relation, false);
    bool is_relation_named = !other_relations->len && !g_str_equal(relation, "all");
    g_string_printf(caption, "Test %s%s%s in percent, mean ± SD over %s. Bold is the highest mean of each column.",
                    context->metric_name, is_relation_named ? " on " : "",
                    is_relation_named ? display_names_get_text(context->display_names, relation) : "",
                    score_table_format_seed_count(context));
    if (rows_find_row(main_table->columns, "corpus", POOLED_CORPUS_NAME))
        g_string_append(caption,
                        " Mean is the unweighted mean over the corpora's own test sets, at their common seeds.");
    bool has_transfer = false;
    for (size_t i = 0; i < main_table->columns->len; i++)
        has_transfer |= !is_in_pool(rows_get_row(main_table->columns, i), rows_get_row(main_table->columns, i));
    if (has_transfer)
        g_string_append(caption, " A → B is trained on A and tested on B.");
    if (main_table->tests->len)
        append_mark_legend(caption, main_table);
    g_autoptr(GPtrArray) incomplete_systems = rows_select_rows(context->systems, "missing", "", false);
    if (incomplete_systems->len)
        g_string_append(caption, " *: some seeds are missing.");
    if (!section_has_string(context->study, "state", "finished"))
        g_string_append(caption, " The sweep is unfinished, so no difference is tested.");
    return g_string_free(caption, false);
}

void section_add_main_table(Report *report, const ReportContext *context)
{
    g_autoptr(GPtrArray) all_pools = array_map_get_rows(context->tables, PATH_SUMMARY "/pools");
    g_autoptr(GPtrArray) pools = rows_select_rows(all_pools, "note", "", true);
    g_autoptr(GPtrArray) scores = array_map_get_rows(context->tables, PATH_SUMMARY "/baselines");
    for (size_t i = 0; i < pools->len; i++)
        add_baseline_means(scores, rows_get_row(pools, i), context->score_key);
    g_ptr_array_extend_and_steal(scores, array_map_get_rows(context->tables, PATH_SUMMARY "/systems"));
    g_ptr_array_extend_and_steal(scores, array_map_get_rows(context->tables, PATH_SUMMARY "/pooled"));
    g_autoptr(GPtrArray) columns = list_columns(context, pools), tests = select_baseline_tests(context);
    MainTable main_table = {context, columns, scores, tests};

    g_autofree char *caption = format_caption(&main_table);
    ReportTable *table = report_add_table(report, "main", "%s", caption);
    table->is_matrix = true;
    score_table_add_system_column(table);
    g_autoptr(GPtrArray) columns_by_relation = rows_group_by_columns(columns, STRING_LIST("relation"));
    for (size_t i = 0; i < columns->len; i++) {
        const Row *column = rows_get_row(columns, i);
        report_table_add_column(table, score_table_get_column_key(row_get_string(column, "test_set")),
                                format_heading(context, column, columns_by_relation->len > 1), CELL_MARKED_MEAN_SD);
    }
    add_rows(table, &main_table, "baseline");
    table->separator_row_index = table->rows->len;
    add_rows(table, &main_table, "system");
}

#include "results/evaluation/tests_table.h"

#include "core/base/hash.h"
#include "core/schema/hdf5_paths.h"
#include "results/evaluation/derived_scores.h"
#include "results/evaluation/hypothesis_test.h"
#include "results/evaluation/model_filter.h"

static const char *const FAMILY_NAMES[] = {[FAMILY_MODELS] = "models", [FAMILY_CLASSES] = "classes",
                                           [FAMILY_CHANCE] = "chance", [FAMILY_POOLED] = "pooled",
                                           [FAMILY_SLICES] = "slices", [FAMILY_CONTRASTS] = "contrasts"};
static const char *const VERDICT_NAMES[] = {[VERDICT_BETTER] = "better",
                                            [VERDICT_WORSE] = "worse",
                                            [VERDICT_EQUIVALENT] = "equivalent",
                                            [VERDICT_UNDECIDED] = "undecided",
                                            [VERDICT_LARGER] = "larger",
                                            [VERDICT_SMALLER] = "smaller",
                                            [VERDICT_NONE] = ""};

/* `selection` is nullptr for the random baseline, here and below. */
static const char *get_system_name(const ModelSelection *selection)
{
    return selection ? selection->name : CHANCE_NAME;
}

/* The stream depends only on the comparison, and not on the order of its two systems. */
static Random create_resampling_stream(const Comparison *comparison)
{
    uint64_t seed = hash_add_string(0, get_system_name(comparison->a)) +
                    hash_add_string(0, get_system_name(comparison->b)) + comparison->scored_class;
    return random_create_stream(seed, comparison->a->system->group->name);
}

/* Sets the adjusted p-values of the declared members of `family` or, if `is_exploratory`, of its exploratory ones. The
   declared members are corrected among themselves, so that a request cannot change them. The exploratory ones are
   corrected together with those, so that their correction is no weaker. */
static void adjust_family(HypothesisTest *tests, size_t test_count, const CorrectionMethod *correction,
                          ComparisonFamily family, bool is_exploratory)
{
    g_autofree double *p_values = g_new(double, test_count), *equivalence_p_values = g_new(double, test_count);
    for (size_t i = 0; i < test_count; i++) {
        bool is_member =
            tests[i].scores->family == family && (is_exploratory || !tests[i].scores->comparison->is_exploratory);
        p_values[i] = is_member ? tests[i].result.p_value : NAN;
        equivalence_p_values[i] = is_member ? tests[i].result.equivalence_p_value : NAN;
    }
    correction->adjust_p_values(p_values, test_count);
    correction->adjust_p_values(equivalence_p_values, test_count);
    for (size_t i = 0; i < test_count; i++) {
        if (tests[i].scores->family != family || tests[i].scores->comparison->is_exploratory != is_exploratory)
            continue;
        tests[i].adjusted_p_value = p_values[i];
        tests[i].adjusted_equivalence_p_value = equivalence_p_values[i];
    }
}

/* `column_names` are those of the system's name, its settings and its candidate count. */
static void set_system_columns(Row *row, const ModelSelection *selection, StringList column_names)
{
    row_set_string(row, column_names[0], get_system_name(selection));
    row_set_string(row, column_names[1], selection ? model_selection_format_settings(selection) : "");
    row_set_integer(row, column_names[2], selection ? (int64_t)selection->candidate_count : 0);
}

static void set_comparison_columns(Row *row, const ComparisonScores *scores)
{
    const Comparison *comparison = scores->comparison;
    const TestGroup *group = comparison->a->system->group;
    size_t class_index = comparison->scored_class;
    test_group_set_columns(group, row);
    row_set_string(row, "class", class_index == ALL_CLASSES ? "" : group->test_set.task.class_names[class_index]);
    row_set_string(row, "a", comparison->a->system->model_name);
    row_set_string(row, "b", comparison->b ? comparison->b->system->model_name : CHANCE_NAME);
    set_system_columns(row, comparison->a, STRING_LIST("a_system", "a_settings", "a_tried"));
    set_system_columns(row, comparison->b, STRING_LIST("b_system", "b_settings", "b_tried"));
    row_set_string(row, "family", comparison->is_exploratory ? "exploratory" : FAMILY_NAMES[scores->family]);
    row_set_integer(row, "against_baseline", comparison->is_against_baseline);
}

static void set_result_columns(Row *row, const HypothesisTest *test)
{
    const TestResult *result = &test->result;
    row_set_integer(row, "family_size", (int64_t)test->parameters.family_size);
    row_set_string(row, "test", test->method->name);
    const Comparison *comparison = test->scores->comparison;
    bool is_deterministic =
        comparison->a->system->is_deterministic && (!comparison->b || comparison->b->system->is_deterministic);
    size_t seed_count = hypothesis_test_get_seed_count(test);
    row_set_integer(row, "seeds", (int64_t)(is_deterministic ? MIN(seed_count, 1) : seed_count));
    row_set_string(row, "left_out", hypothesis_test_is_unpaired(test) ? "" : test->scores->unpaired_seeds);
    row_set_double(row, "a_score", hypothesis_test_compute_mean_score(test, 0));
    row_set_double(row, "b_score", hypothesis_test_compute_mean_score(test, 1));
    row_set_double(row, "difference", result->difference);
    row_set_double(row, "low", result->low);
    row_set_double(row, "high", result->high);
    row_set_double(row, "p", result->p_value);
    row_set_double(row, "p_adjusted", test->adjusted_p_value);
    row_set_double(row, "p_equivalence", result->equivalence_p_value);
    row_set_double(row, "p_equivalence_adjusted", test->adjusted_equivalence_p_value);
    row_set_double(row, "statistic", result->statistic);
    row_set_double(row, "statistic_low", result->statistic_low);
    row_set_double(row, "statistic_high", result->statistic_high);

    row_set_string(row, "verdict", VERDICT_NAMES[hypothesis_test_get_verdict(test)]);
    row_set_double(row, "seeds_needed", hypothesis_test_compute_required_seeds(test));
    row_set_double(row, "floor",
                   test->method->samples_documents && !test->scores->untestable_reason
                       ? two_way_compute_min_half_width(test->scores->two_way_estimate, test->parameters.alpha)
                       : NAN);
    row_set_string(row, "note", hypothesis_test_get_note(test));
}

/* Applies `method` to `all_scores` (ComparisonScores), and appends the reported comparisons to `rows`. */
static void add_method_rows(Rows *rows, const GPtrArray *all_scores, const TestOptions *options,
                            const TestMethod *method)
{
    size_t family_sizes[FAMILY_COUNT][2] = {}; /* without and with the exploratory members */
    for (size_t i = 0; i < all_scores->len; i++) {
        const ComparisonScores *scores = all_scores->pdata[i];
        family_sizes[scores->family][0] += !scores->untestable_reason && !scores->comparison->is_exploratory;
        family_sizes[scores->family][1] += !scores->untestable_reason;
    }
    size_t test_count = 0;
    g_autofree HypothesisTest *tests = g_new(HypothesisTest, all_scores->len);
    for (size_t i = 0; i < all_scores->len; i++) {
        const ComparisonScores *scores = all_scores->pdata[i];
        if (!test_method_applies_to_family(method, scores->family))
            continue;
        const Comparison *comparison = scores->comparison;
        TestParameters parameters = {.alpha = options->alpha,
                                     .margin = options->margin,
                                     .family_size = MAX(family_sizes[scores->family][comparison->is_exploratory], 1),
                                     .random = create_resampling_stream(comparison)};
        TestResult result = method->run_test(scores, parameters);
        if (scores->untestable_reason)
            result = test_result_make_undefined(result.difference);
        tests[test_count++] = (HypothesisTest){scores, method, parameters, result, NAN, NAN};
    }
    for (ComparisonFamily family = 0; family < FAMILY_COUNT; family++) {
        adjust_family(tests, test_count, options->correction, family, false);
        adjust_family(tests, test_count, options->correction, family, true);
    }
    for (size_t i = 0; i < test_count; i++) {
        if (!tests[i].scores->comparison->is_reported)
            continue;
        Row *row = rows_add_row(rows);
        set_comparison_columns(row, tests[i].scores);
        set_result_columns(row, &tests[i]);
        row_set_fields(row, tests[i].scores->columns);
    }
}

/* Returns the ComparisonScores of every family that has a reported member, since the correction needs all members. */
static GPtrArray *compute_required_scores(const ComparisonPlan *plan)
{
    const Comparison *comparisons = (const Comparison *)plan->comparisons->data;
    bool is_family_reported[FAMILY_COUNT] = {};
    for (size_t i = 0; i < plan->comparisons->len; i++)
        is_family_reported[comparisons[i].family] |= comparisons[i].is_reported;
    GPtrArray *all_scores = g_ptr_array_new_with_free_func((GDestroyNotify)comparison_scores_free);
    for (size_t i = 0; i < plan->comparisons->len; i++)
        if (is_family_reported[comparisons[i].family])
            g_ptr_array_add(all_scores, comparison_scores_new(&comparisons[i]));
    return all_scores;
}

void tests_table_add(ArrayMap *tables, const ComparisonPlan *plan, const GPtrArray *pools, GHashTable *slices_by_group,
                     const TestOptions *options)
{
    g_autoptr(GPtrArray) all_scores = compute_required_scores(plan);
    if (pools)
        derived_scores_add_pooled(all_scores, pools, options->alpha);
    if (slices_by_group)
        derived_scores_add_slices(all_scores, slices_by_group);
    g_autoptr(GPtrArray) rows = rows_new();
    for (TestMethodId id = 0; id < TEST_METHOD_COUNT; id++)
        if (test_options_includes_method(options, test_method_get_by_id(id)))
            add_method_rows(rows, all_scores, options, test_method_get_by_id(id));
    array_map_put_rows(tables, PATH_TESTS, rows);
}

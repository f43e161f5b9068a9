#include "results/evaluation/derived_scores.h"

#include "math/stats/correction.h"
#include "math/stats/sample.h"

/* Returns (all_scores->len) the sign of each significant difference in FAMILY_MODELS, and 0 elsewhere. The families are
   those of the verdicts. The correction is always Holm's, since a count of replications requires control of the
   family-wise error rate (Dror et al. 2017). The caller frees the result. */
static int *find_significant_signs(const GPtrArray *all_scores, double alpha)
{
    size_t score_count = all_scores->len;
    g_autofree double *declared_p_values = g_new(double, score_count), *all_p_values = g_new(double, score_count);
    for (size_t i = 0; i < score_count; i++) {
        const ComparisonScores *scores = all_scores->pdata[i];
        TestResult result = two_way_run_test(scores->two_way_estimate, (TestParameters){.alpha = alpha});
        all_p_values[i] = scores->family == FAMILY_MODELS ? result.p_value : NAN;
        declared_p_values[i] = scores->comparison->is_exploratory ? NAN : all_p_values[i];
    }
    correction_apply_holm(declared_p_values, score_count);
    correction_apply_holm(all_p_values, score_count);
    int *signs = g_new(int, score_count);
    for (size_t i = 0; i < score_count; i++) {
        const ComparisonScores *scores = all_scores->pdata[i];
        double p_value = scores->comparison->is_exploratory ? all_p_values[i] : declared_p_values[i];
        signs[i] = p_value <= alpha ? sample_get_sign(scores->two_way_estimate.difference) : 0;
    }
    return signs;
}

/* Returns the indices in `all_scores` of the comparisons between models on the corpora of `pool`, as a new array with
   one GArray of size_t for each pair of systems. */
static GPtrArray *group_by_system_pair(const GPtrArray *all_scores, const CorpusPool *pool)
{
    GPtrArray *index_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) index_lists_by_pair = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < all_scores->len; i++) {
        const ComparisonScores *scores = all_scores->pdata[i];
        const Comparison *comparison = scores->comparison;
        if (scores->family != FAMILY_MODELS || !g_ptr_array_find(pool->groups, comparison->a->system->group, nullptr))
            continue;
        const char *key = string_intern_printf("%s\n%s", comparison->a->name, comparison->b->name);
        GArray *indices = g_hash_table_lookup(index_lists_by_pair, key);
        if (!indices) {
            indices = g_array_new(false, false, sizeof(size_t));
            g_ptr_array_add(index_lists, indices);
            g_hash_table_insert(index_lists_by_pair, (void *)key, indices);
        }
        g_array_append_val(indices, i);
    }
    return index_lists;
}

/* Returns the pooled scores of the elements of `all_scores` at `indices`. `signs` is from find_significant_signs. */
static ComparisonScores *pool_scores(const GPtrArray *all_scores, const GArray *indices, const int *signs)
{
    g_autofree const Comparison **comparisons = g_new(const Comparison *, indices->len);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    int64_t better_count = 0, worse_count = 0;
    for (size_t i = 0; i < indices->len; i++) {
        size_t score_index = g_array_index(indices, size_t, i);
        comparisons[i] = ((const ComparisonScores *)all_scores->pdata[score_index])->comparison;
        g_ptr_array_add(groups, (void *)comparisons[i]->a->system->group);
        better_count += signs[score_index] > 0;
        worse_count += signs[score_index] < 0;
    }
    ComparisonScores *scores = comparison_scores_new_pooled(comparisons, indices->len);
    corpus_pool_set_columns(groups, scores->columns);
    row_set_integer(scores->columns, "better_count", better_count);
    row_set_integer(scores->columns, "worse_count", worse_count);
    for (StringList name = STRING_LIST("a_settings", "b_settings"); *name; name++)
        row_set_string(scores->columns, *name, ""); /* each corpus selects its own */
    return scores;
}

void derived_scores_add_pooled(GPtrArray *all_scores, const GPtrArray *pools, double alpha)
{
    g_autofree int *signs = pools->len ? find_significant_signs(all_scores, alpha) : nullptr;
    for (size_t pool_index = 0; pool_index < pools->len; pool_index++) {
        const CorpusPool *pool = pools->pdata[pool_index];
        if (*pool->shared_document_note)
            continue;
        g_autoptr(GPtrArray) index_lists = group_by_system_pair(all_scores, pool);
        for (size_t i = 0; i < index_lists->len; i++)
            if (((const GArray *)index_lists->pdata[i])->len > 1)
                g_ptr_array_add(all_scores, pool_scores(all_scores, index_lists->pdata[i], signs));
    }
}

static ComparisonScores *create_slice_scores(const Comparison *comparison, const TestSlice *slice, bool is_contrast)
{
    ComparisonScores *scores = comparison_scores_new_for_slice(comparison, (Slice){slice->is_member, is_contrast});
    if (!scores->untestable_reason)
        scores->untestable_reason =
            test_slice_find_untestable_reason(slice, &comparison->a->system->group->test_set, is_contrast);
    test_slice_set_columns(slice, scores->columns);
    if (is_contrast)
        row_set_string(scores->columns, "test", "contrast");
    return scores;
}

void derived_scores_add_slices(GPtrArray *all_scores, GHashTable *slices_by_group)
{
    for (size_t score_index = 0, score_count = all_scores->len; score_index < score_count; score_index++) {
        const ComparisonScores *scores = all_scores->pdata[score_index];
        if (scores->family != FAMILY_MODELS)
            continue;
        const GArray *slices = g_hash_table_lookup(slices_by_group, scores->comparison->a->system->group);
        for (size_t i = 0; i < slices->len; i++) {
            g_ptr_array_add(all_scores,
                            create_slice_scores(scores->comparison, &g_array_index(slices, TestSlice, i), false));
            g_ptr_array_add(all_scores,
                            create_slice_scores(scores->comparison, &g_array_index(slices, TestSlice, i), true));
        }
    }
}

#include "results/evaluation/seed_precision.h"

#include "math/stats/seed_rule.h"
#include "results/evaluation/comparison_scores.h"
#include "results/evaluation/prediction_cache.h"

/* `selection` is nullptr for the random baseline. */
static bool is_imported(const EvaluationInput *input, const ModelSelection *selection)
{
    for (size_t i = 0; selection && i < input->imported_entries->len; i++)
        if (g_str_equal(((const PlanEntry *)input->imported_entries->pdata[i])->spec.model,
                        selection->system->model_name))
            return true;
    return false;
}

/* Returns the number of seeds that the rounds so far have planned for `group`; 0 if it has only imported systems. */
static size_t count_planned_seeds(const EvaluationInput *input, const ComparisonPlan *plan, const TestGroup *group)
{
    size_t seed_count = 0;
    for (size_t i = 0; i < plan->selections->len; i++) {
        const ModelSelection *selection = plan->selections->pdata[i];
        if (selection->system->group == group && !is_imported(input, selection))
            seed_count = MAX(seed_count, selection->planned_seeds->len);
    }
    return seed_count;
}

/* Returns whether `selection` has a finished seed that a round after `seed_count` seeds would run. */
static bool has_later_seed(const EvaluationInput *input, const ModelSelection *selection, size_t seed_count)
{
    for (size_t i = 0; i < selection->seeds->len; i++) {
        int64_t seed = seed_set_get_seed(selection->seeds, i);
        if (seed > (int64_t)seed_count && seed <= input->metadata->max_seed_count)
            return true;
    }
    return false;
}

/* Appends the variance of `comparison`, unless seeds after the first `seed_count` cannot reduce it. */
static void append_variance(const EvaluationInput *input, const Comparison *comparison, size_t seed_count,
                            GArray *variances)
{
    const ModelSelection *sides[] = {comparison->a, comparison->b ? comparison->b : comparison->a};
    bool is_side_imported[] = {is_imported(input, sides[0]), is_imported(input, sides[1])};
    if (!sides[0]->seeds->len || !sides[1]->seeds->len || (is_side_imported[0] && is_side_imported[1]))
        return;
    ComparisonScores *scores = comparison_scores_new(comparison);
    TwoWayEstimate estimate = scores->two_way_estimate;
    bool is_paired = !scores->is_two_way_unpaired;
    comparison_scores_free(scores);
    ComparisonVariance variance = seed_rule_get_variance(estimate);
    for (size_t side = 0; side < 2; side++) {
        if (!is_side_imported[side])
            continue;
        if (is_paired && !has_later_seed(input, sides[side], seed_count))
            return;
        if (!is_paired)
            variance.irreducible += estimate.seeds[side].variance;
    }
    g_array_append_val(variances, variance);
}

static ComparisonFamily get_deciding_family(const ComparisonPlan *plan, const TestGroup *group)
{
    for (size_t i = 0; i < plan->comparisons->len; i++) {
        const Comparison *comparison = &g_array_index(plan->comparisons, Comparison, i);
        if (comparison->family == FAMILY_MODELS && comparison->a->system->group == group)
            return FAMILY_MODELS;
    }
    return FAMILY_CHANCE;
}

static Status append_group_variances(const EvaluationInput *input, const ComparisonPlan *plan, const TestGroup *group,
                                     GArray *variances, Error *err)
{
    g_autoptr(PredictionCache) cache = prediction_cache_new(input);
    for (size_t i = 0; i < plan->selections->len; i++) {
        ModelSelection *selection = plan->selections->pdata[i];
        if (selection->system->group == group)
            TRY(prediction_cache_load_selection(cache, selection, err));
    }
    ComparisonFamily family = get_deciding_family(plan, group);
    size_t seed_count = count_planned_seeds(input, plan, group);
    for (size_t i = 0; i < plan->comparisons->len; i++) {
        const Comparison *comparison = &g_array_index(plan->comparisons, Comparison, i);
        if (comparison->family == family && comparison->a->system->group == group)
            append_variance(input, comparison, seed_count, variances);
    }
    return STATUS_OK;
}

Status seed_precision_append_variances(const EvaluationInput *input, const JobSpec *spec, GArray *variances, Error *err)
{
    g_autoptr(RunIndex) index = run_index_new(input, input->plan);
    g_autoptr(ComparisonPlan) plan = nullptr;
    TRY(comparison_plan_new(input, index, (const char *[2]){}, &plan, err));
    for (size_t i = 0; i < index->groups->len; i++)
        if (test_group_matches_job(index->groups->pdata[i], spec, job_spec_get_corpus(spec)))
            TRY(append_group_variances(input, plan, index->groups->pdata[i], variances, err));
    return STATUS_OK;
}

Status seed_precision_check_rounds(const EvaluationInput *input, bool *has_rounds_left, Error *err)
{
    g_autoptr(RunIndex) index = run_index_new(input, input->plan);
    g_autoptr(ComparisonPlan) plan = nullptr;
    TRY(comparison_plan_new(input, index, (const char *[2]){}, &plan, err));
    g_autoptr(GArray) variances = g_array_new(false, false, sizeof(ComparisonVariance));
    for (size_t i = 0; !index->pending_count && i < index->groups->len; i++)
        if (!((const TestGroup *)index->groups->pdata[i])->is_transfer &&
            count_planned_seeds(input, plan, index->groups->pdata[i]) < (size_t)input->metadata->max_seed_count)
            TRY(append_group_variances(input, plan, index->groups->pdata[i], variances, err));
    *has_rounds_left = index->pending_count ||
                       seed_rule_requires_more_seeds((const ComparisonVariance *)variances->data, variances->len);
    return STATUS_OK;
}

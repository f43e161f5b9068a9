#include "results/evaluation/test_method.h"

#include "math/stats/dominance.h"
#include "math/stats/multi_bootstrap.h"
#include "math/stats/pooled.h"
#include "math/stats/sign_tests.h"

static DifferenceEstimate estimate_paired(const ComparisonScores *scores)
{
    return difference_estimate_compute_paired(scores->paired_differences, scores->paired_a.run_count);
}

static DifferenceEstimate estimate_unpaired(const ComparisonScores *scores)
{
    return difference_estimate_compute_unpaired(scores->seed_scores[0], scores->seed_counts[0], scores->seed_scores[1],
                                                scores->seed_counts[1]);
}

static TestResult run_two_way(const ComparisonScores *scores, TestParameters parameters)
{
    return two_way_run_test(scores->two_way_estimate, parameters);
}

static TestResult run_paired_t(const ComparisonScores *scores, TestParameters parameters)
{
    return difference_estimate_run_t_test(estimate_paired(scores), parameters);
}

static TestResult run_multi_bootstrap(const ComparisonScores *scores, TestParameters parameters)
{
    return multi_bootstrap_run_test(scores->paired_a, scores->paired_b, estimate_paired(scores).difference, parameters);
}

static TestResult run_welch(const ComparisonScores *scores, TestParameters parameters)
{
    return difference_estimate_run_t_test(estimate_unpaired(scores), parameters);
}

static TestResult run_sign_flip(const ComparisonScores *scores, TestParameters parameters)
{
    return sign_tests_run_sign_flip(scores->paired_differences, scores->paired_a.run_count, parameters);
}

static TestResult run_wilcoxon(const ComparisonScores *scores, TestParameters)
{
    return sign_tests_run_wilcoxon(scores->paired_differences, scores->paired_a.run_count);
}

static TestResult run_stochastic_order(const ComparisonScores *scores, TestParameters parameters)
{
    return dominance_test_stochastic_order(scores->seed_scores[0], scores->seed_counts[0], scores->seed_scores[1],
                                           scores->seed_counts[1], parameters);
}

static TestResult run_outperformance(const ComparisonScores *scores, TestParameters parameters)
{
    return dominance_test_outperformance(scores->paired_differences, scores->paired_a.run_count, parameters);
}

static TestResult run_equivalence(const ComparisonScores *scores, TestParameters parameters)
{
    TestResult result = run_paired_t(scores, parameters);
    result.p_value = result.equivalence_p_value;
    return result;
}

static TestResult run_random_effects(const ComparisonScores *scores, TestParameters parameters)
{
    return pooled_run_random_effects_test(scores->corpus_differences, scores->corpus_count, parameters);
}

#define TEST_METHOD(id, ...) [id] = {id, __VA_ARGS__}

static const TestMethod TEST_METHODS[TEST_METHOD_COUNT] = {
    TEST_METHOD(TEST_TWO_WAY, "two_way", nullptr, "the two-way test over seeds and test documents", run_two_way,
                .samples_documents = true),
    TEST_METHOD(TEST_PAIRED_T, "paired_t", "t", "the paired t-test over seeds", run_paired_t,
                .decision_rule = DECISION_P_VALUE),
    TEST_METHOD(TEST_MULTI_BOOTSTRAP, "multi_bootstrap", "bootstrap",
                "the paired Multi-Bootstrap over seeds and test documents", run_multi_bootstrap,
                .samples_documents = true),
    TEST_METHOD(TEST_WELCH, "welch", "welch_t", "Welch's t-test over seeds", run_welch, .is_unpaired = true),
    TEST_METHOD(TEST_SIGN_FLIP, "sign_flip", "permutation", "the sign-flip permutation test over seeds", run_sign_flip,
                .decision_rule = DECISION_DISCRETE_P_VALUE),
    TEST_METHOD(TEST_WILCOXON, "wilcoxon", "signed_rank", "Wilcoxon's signed-rank test over seeds", run_wilcoxon,
                .decision_rule = DECISION_DISCRETE_P_VALUE),
    TEST_METHOD(TEST_STOCHASTIC_ORDER, "aso", "almost_stochastic_order", "Almost Stochastic Order over seeds",
                run_stochastic_order, .decision_rule = DECISION_STOCHASTIC_ORDER, .is_unpaired = true),
    TEST_METHOD(TEST_OUTPERFORMANCE, "outperform", "p(a>b)", "the probability of outperforming over seeds",
                run_outperformance, .decision_rule = DECISION_WIN_PROBABILITY),
    TEST_METHOD(TEST_EQUIVALENCE, "tost", "equivalence", "two one-sided t-tests of equivalence over seeds",
                run_equivalence, .decision_rule = DECISION_EQUIVALENCE),
    TEST_METHOD(TEST_RANDOM_EFFECTS, "random_effects", nullptr, "the random-effects t-test over corpora",
                run_random_effects, .decision_rule = DECISION_P_VALUE),
};

const TestMethod *test_method_get_by_id(TestMethodId id)
{
    return &TEST_METHODS[id];
}

bool test_method_applies_to_family(const TestMethod *method, ComparisonFamily family)
{
    if (method->id == TEST_RANDOM_EFFECTS)
        return family == FAMILY_POOLED;
    return method->id == TEST_TWO_WAY ||
           (family != FAMILY_POOLED && family != FAMILY_SLICES && family != FAMILY_CONTRASTS);
}

double test_method_compute_required_seeds(const TestMethod *method, const ComparisonScores *scores,
                                          TestParameters parameters)
{
    if (method->samples_documents)
        return two_way_compute_required_seeds(scores->two_way_estimate, parameters);
    return difference_estimate_compute_required_seeds(
        method->is_unpaired ? estimate_unpaired(scores) : estimate_paired(scores), parameters);
}

size_t test_method_get_min_seed_count(const TestMethod *method, TestParameters parameters)
{
    switch (method->decision_rule) {
    case DECISION_WIN_PROBABILITY:
        parameters.family_size = 1; /* no correction applies to it */
        [[fallthrough]];
    case DECISION_DISCRETE_P_VALUE:
        return sign_tests_get_min_seed_count(parameters);
    default:
        return method->samples_documents ? 1 : 2;
    }
}

#include "results/evaluation/hypothesis_test.h"

#include "math/stats/sample.h"

constexpr double MAX_VIOLATION_RATIO = 0.2;             /* Almost Stochastic Order's bound on epsilon_min */
constexpr double MIN_MEANINGFUL_WIN_PROBABILITY = 0.75; /* Bouthillier et al. 2021 */

static size_t get_min_seed_count(const HypothesisTest *test)
{
    return test_method_get_min_seed_count(test->method, test->parameters);
}

/* Returns 1 if A is significantly better, -1 if it is significantly worse, and otherwise 0. */
static int get_significant_sign(const HypothesisTest *test)
{
    const TestResult *result = &test->result;
    switch (test->method->decision_rule) {
    case DECISION_EQUIVALENCE:
        return 0;
    case DECISION_WIN_PROBABILITY:
        if (test->scores->paired_a.run_count < get_min_seed_count(test))
            return 0;
        return (result->statistic_low > 0.5) - (result->statistic_high < 0.5);
    case DECISION_STOCHASTIC_ORDER:
        return (result->statistic_high < MAX_VIOLATION_RATIO) - (1 - result->statistic_low < MAX_VIOLATION_RATIO);
    default:
        return test->adjusted_p_value <= test->parameters.alpha ? sample_get_sign(result->difference) : 0;
    }
}

static bool is_equivalent(const HypothesisTest *test)
{
    return test->adjusted_equivalence_p_value < test->parameters.alpha;
}

Verdict hypothesis_test_get_verdict(const HypothesisTest *test)
{
    if (test->scores->untestable_reason || test->method->id == TEST_RANDOM_EFFECTS)
        return VERDICT_NONE;
    int sign = get_significant_sign(test);
    if (sign && test->scores->family == FAMILY_CONTRASTS)
        return sign > 0 ? VERDICT_LARGER : VERDICT_SMALLER;
    if (sign)
        return sign > 0 ? VERDICT_BETTER : VERDICT_WORSE;
    return is_equivalent(test) ? VERDICT_EQUIVALENT : VERDICT_UNDECIDED;
}

bool hypothesis_test_is_unpaired(const HypothesisTest *test)
{
    return test->method->is_unpaired ||
           ((test->method->id == TEST_TWO_WAY || test->method->id == TEST_RANDOM_EFFECTS) &&
            test->scores->is_two_way_unpaired);
}

size_t hypothesis_test_get_seed_count(const HypothesisTest *test)
{
    const ComparisonScores *scores = test->scores;
    return hypothesis_test_is_unpaired(test) ? MIN(scores->seed_counts[0], scores->seed_counts[1])
                                             : scores->paired_a.run_count;
}

double hypothesis_test_compute_mean_score(const HypothesisTest *test, size_t side_index)
{
    const ComparisonScores *scores = test->scores;
    if (hypothesis_test_is_unpaired(test))
        return sample_compute_mean(scores->seed_scores[side_index], scores->seed_counts[side_index]);
    return scores->paired_means[side_index];
}

double hypothesis_test_compute_required_seeds(const HypothesisTest *test)
{
    if (test->scores->untestable_reason || test->method->id == TEST_RANDOM_EFFECTS)
        return NAN;
    double required_count = test_method_compute_required_seeds(test->method, test->scores, test->parameters);
    size_t min_count = get_min_seed_count(test);
    if (isnan(required_count) && hypothesis_test_get_seed_count(test) >= min_count)
        return NAN;
    return fmax(required_count, (double)min_count); /* fmax ignores a NaN */
}

const char *hypothesis_test_get_note(const HypothesisTest *test)
{
    const ComparisonScores *scores = test->scores;
    const TestMethod *method = test->method;
    size_t seed_count = hypothesis_test_get_seed_count(test);
    bool is_undefined = isnan(test->result.p_value) && isnan(test->result.statistic);
    if (scores->untestable_reason)
        return scores->untestable_reason;
    if (method->id == TEST_RANDOM_EFFECTS)
        return is_undefined ? "the difference has zero variance over corpora" : "";
    if (!seed_count)
        return "the systems have no seed in common";
    if (seed_count == 1 && !is_undefined && hypothesis_test_is_unpaired(test) &&
        scores->seed_counts[0] != scores->seed_counts[1])
        return "one system has a single run, which is compared with the mean of all seeds of the other; the result "
               "applies only to that run";
    if (seed_count == 1)
        return is_undefined ? "this test requires more than one seed"
                            : "with one seed, the result applies only to that run: only test documents are sampled";
    if (is_undefined)
        return method->samples_documents ? "the difference has zero variance over both seeds and documents"
                                         : "the difference has zero variance over seeds";
    if (hypothesis_test_is_unpaired(test) && !method->is_unpaired)
        return "the systems have fewer than two seeds in common, so their seeds are treated as independent samples";

    int sign = get_significant_sign(test);
    if (!sign && seed_count < get_min_seed_count(test))
        return "there are too few seeds for this test to be guaranteed to reach the significance level";
    if (method->samples_documents && two_way_compute_seed_variance(scores->two_way_estimate) == 0)
        return scores->two_way_estimate.documents.variance > 0
                   ? "the difference has zero variance over seeds, so only test documents are sampled"
                   : "the systems have identical scores at every seed and on every document";
    if (method->decision_rule == DECISION_WIN_PROBABILITY && sign > 0 &&
        test->result.statistic_high <= MIN_MEANINGFUL_WIN_PROBABILITY)
        return "significant, but not meaningful: P(A > B) is at most 0.75";
    if (sign && is_equivalent(test))
        return "the difference is significant, but within the equivalence margin";
    return "";
}

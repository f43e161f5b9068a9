/* The hypothesis tests that a user can select. */
#pragma once

#include "results/evaluation/comparison_scores.h"

/* In the order of the rows of /tests. */
typedef enum TestMethodId : uint8_t {
    TEST_TWO_WAY,
    TEST_PAIRED_T,
    TEST_MULTI_BOOTSTRAP,
    TEST_WELCH,
    TEST_SIGN_FLIP,
    TEST_WILCOXON,
    TEST_STOCHASTIC_ORDER,
    TEST_OUTPERFORMANCE,
    TEST_EQUIVALENCE,
    TEST_RANDOM_EFFECTS, /* over corpora; never the primary method */
    TEST_METHOD_COUNT,
} TestMethodId;

/* How a TestResult determines the verdict. */
typedef enum DecisionRule : uint8_t {
    DECISION_P_VALUE,          /* the adjusted p-value is at most alpha */
    DECISION_DISCRETE_P_VALUE, /* the same, but with n seeds the minimum p-value is 2 / 2^n */
    DECISION_EQUIVALENCE,      /* a small p-value shows that the systems are equivalent */
    DECISION_WIN_PROBABILITY,  /* the interval of P(A > B) excludes 0.5 */
    DECISION_STOCHASTIC_ORDER, /* epsilon_min is below a fixed bound */
} DecisionRule;

typedef struct TestMethod {
    TestMethodId id;
    const char *name;  /* as stored */
    const char *alias; /* also accepted as input; nullptr if there is none */
    const char *title; /* a noun phrase for the report */
    TestResult (*run_test)(const ComparisonScores *scores, TestParameters parameters);
    DecisionRule decision_rule;
    bool samples_documents; /* it treats the test documents as a random sample */
    bool is_unpaired;       /* it uses all seeds of each system, not only the common ones */
} TestMethod;

/* Returns the static description of the method `id`. */
const TestMethod *test_method_get_by_id(TestMethodId id);
/* Returns whether `method` is defined for the comparisons of `family`. */
bool test_method_applies_to_family(const TestMethod *method, ComparisonFamily family);
/* Returns the number of seeds that the variances in `scores` require under `method`, or NaN if it is undefined. */
double test_method_compute_required_seeds(const TestMethod *method, const ComparisonScores *scores,
                                          TestParameters parameters);
/* Returns the number of seeds below which `method` is undefined, or may miss the significance level even if A is better
   at every seed. */
size_t test_method_get_min_seed_count(const TestMethod *method, TestParameters parameters);

/* One test method applied to one comparison, and the conclusions that follow from its result. */
#pragma once

#include "results/evaluation/test_method.h"

typedef struct HypothesisTest {
    const ComparisonScores *scores;
    const TestMethod *method;
    TestParameters parameters;
    TestResult result;
    double adjusted_p_value, adjusted_equivalence_p_value; /* after the correction within its family */
} HypothesisTest;

/* For system A relative to system B. */
typedef enum Verdict : uint8_t {
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_EQUIVALENT,
    VERDICT_UNDECIDED,
    VERDICT_LARGER, /* of a contrast: A - B is larger on the slice than on the other examples */
    VERDICT_SMALLER,
    VERDICT_NONE, /* the comparison is untestable, or the method gives no verdicts */
} Verdict;

/* Returns the verdict of `test`. A significant difference takes precedence over equivalence. */
Verdict hypothesis_test_get_verdict(const HypothesisTest *test);
/* Returns whether `test` uses all seeds of each system, instead of only the common ones. */
bool hypothesis_test_is_unpaired(const HypothesisTest *test);
/* Returns the number of seeds that `test` uses; if it is unpaired, that of the system with fewer. */
size_t hypothesis_test_get_seed_count(const HypothesisTest *test);
/* Returns the mean score of system A (`side_index` 0) or B (1) over the seeds that `test` uses. */
double hypothesis_test_compute_mean_score(const HypothesisTest *test, size_t side_index);
/* Returns the number of seeds that `test` requires, which depends on neither its difference nor its verdict: infinity
   if the variance over documents is too large for the margin, and NaN if it cannot be estimated. */
double hypothesis_test_compute_required_seeds(const HypothesisTest *test);
/* Returns a static clause that explains why `test` is undefined or what limits its verdict, or "". */
const char *hypothesis_test_get_note(const HypothesisTest *test);

/* Tests of whether one system's scores tend to exceed another's. They return a statistic with an interval, and no
   p-value. */
#pragma once

#include "math/stats/test_result.h"

/* Estimates P(A > B) from `differences`, which has A - B for each seed, with a percentile bootstrap interval
   (Bouthillier et al. 2021). A tie counts as one half. */
TestResult dominance_test_outperformance(const double *differences, size_t difference_count, TestParameters parameters);

/* Tests `a_scores` and `b_scores` for Almost Stochastic Order (del Barrio et al. 2018; Dror et al. 2019). The statistic
   is the violation ratio; statistic_high is epsilon_min of A over B, and statistic_low is 1 - epsilon_min of B over
   A. */
TestResult dominance_test_stochastic_order(const double *a_scores, size_t a_count, const double *b_scores,
                                           size_t b_count, TestParameters parameters);

/* Tests on paired differences that assume only symmetry about 0. They return a p-value and no interval. */
#pragma once

#include "math/stats/test_result.h"

/* The sign-flip permutation test of the mean of `differences`: exact for up to 20 non-zero differences, and by Monte
   Carlo for more. */
TestResult sign_tests_run_sign_flip(const double *differences, size_t difference_count, TestParameters parameters);

/* The Wilcoxon signed-rank test of `differences`: exact, ties included, for up to 500 non-zero differences, and by the
   normal approximation for more. The statistic is W+. */
TestResult sign_tests_run_wilcoxon(const double *differences, size_t difference_count);

/* Returns the minimum number of seeds at which either test can reach the level alpha / family_size. */
size_t sign_tests_get_min_seed_count(TestParameters parameters);

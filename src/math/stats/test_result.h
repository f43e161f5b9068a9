/* The parameters and the result that all hypothesis tests of a difference A - B share. */
#pragma once

#include <math.h>

#include "core/base/random.h"

typedef struct TestParameters {
    double alpha;       /* the significance level */
    double margin;      /* the equivalence margin; 0 for no equivalence test */
    size_t family_size; /* the number of comparisons that share alpha */
    Random random;      /* the initial state for resampling */
} TestParameters;

/* A field is NaN if it is undefined or if the test does not compute it. */
typedef struct TestResult {
    double difference, low, high; /* A - B, and its 1 - alpha confidence interval */
    double p_value;               /* two-sided */
    double statistic, statistic_low, statistic_high;
    double equivalence_p_value; /* one-sided: of a difference at least as large as the margin */
} TestResult;

/* Returns the number of resamples at which the smallest attainable p-value, 2 / (count + 1), is a twentieth of
   alpha / family_size, limited to the range 9,999 to 999,999. */
static inline size_t test_parameters_get_resample_count(TestParameters parameters)
{
    return (size_t)fmin(fmax(40 * (double)parameters.family_size / parameters.alpha, 1e4), 1e6) - 1;
}

/* Returns a result in which only `difference` is defined. */
static inline TestResult test_result_make_undefined(double difference)
{
    return (TestResult){difference, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}

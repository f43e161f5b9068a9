/* The hypothesis test, correction, significance level and equivalence margin of one evaluation. */
#pragma once

#include "results/evaluation/test_method.h"

/* A multiple-comparison correction. */
typedef struct CorrectionMethod {
    const char *name;  /* as stored */
    const char *alias; /* also accepted as input */
    const char *title; /* a noun phrase for the report */
    void (*adjust_p_values)(double *p_values, size_t p_value_count);
} CorrectionMethod;

typedef struct TestOptions {
    const TestMethod *primary_method; /* the one whose verdicts the report states */
    bool should_run_all_methods, should_run_random_effects;
    const CorrectionMethod *correction;
    double alpha;
    double margin; /* a fraction of F1; 0 for no equivalence test */
} TestOptions;

/* Replacements for TestOptions. A member that is nullptr or 0 replaces nothing. */
typedef struct TestOverrides {
    const char
        *compared_systems[2]; /* each "MODEL", "MODEL:KEY=VALUE,..." or "chance"; only this pair is reported. If the
                                 first is nullptr, the second is a baseline that every system is also compared with. */
    /* Letter case, "-", "_" and spaces are ignored, and "" is the default. `test_name` may be "all" or
     * "random_effects", which add tests and keep the primary one. */
    const char *test_name, *correction_name;
    double alpha;
    double margin; /* a fraction of F1 */
} TestOverrides;

/* Sets `*options` to the defaults, replaced by the keys of the sweep file in `metadata`. Returns STATUS_BAD_INPUT if a
   value is invalid. */
[[nodiscard]] Status test_options_read_metadata(const SweepMetadata *metadata, TestOptions *options, Error *err);
/* Applies `overrides`, except compared_systems, to `options`. Returns STATUS_BAD_INPUT if the result is invalid. */
[[nodiscard]] Status test_options_apply_overrides(TestOptions *options, const TestOverrides *overrides, Error *err);
/* Returns STATUS_BAD_INPUT if the test of the final `options` requires a margin and they have none. */
[[nodiscard]] Status test_options_check_margin(const TestOptions *options, Error *err);
/* Returns whether `a` and `b` give the same verdicts. */
bool test_options_are_equivalent(const TestOptions *a, const TestOptions *b);
/* Returns whether `method` is run. The two-way test and the paired t-test always are. */
bool test_options_includes_method(const TestOptions *options, const TestMethod *method);

#include "results/evaluation/test_options.h"

#include <string.h>

#include "math/stats/correction.h"

constexpr double DEFAULT_ALPHA = 0.05;
constexpr TestMethodId DEFAULT_TEST_METHOD = TEST_TWO_WAY;

/* The first is the default. */
static const CorrectionMethod CORRECTION_METHODS[] = {
    {"holm", "holm_bonferroni", "Holm's correction", correction_apply_holm},
    {"benjamini_hochberg", "bh", "the Benjamini–Hochberg correction", correction_apply_benjamini_hochberg},
};

/* Compares `text` with `name`, which may be nullptr, ignoring letter case and word separators. */
static bool matches_name(const char *text, const char *name)
{
    for (; name; text++, name++) {
        text += strspn(text, "-_ ");
        name += strspn(name, "_");
        if (g_ascii_tolower(*text) != *name || !*name)
            return !*text && !*name;
    }
    return false;
}

static Status find_test_method(const char *name, const TestMethod **method, Error *err)
{
    StringList valid_names = nullptr;
    for (TestMethodId id = 0; id < TEST_METHOD_COUNT; id++) {
        *method = test_method_get_by_id(id);
        if (*name ? matches_name(name, (*method)->name) || matches_name(name, (*method)->alias)
                  : id == DEFAULT_TEST_METHOD)
            return STATUS_OK;
        valid_names = string_list_append(valid_names, (*method)->name);
    }
    return INPUT_ERROR(err, "unknown test \"%s\"; expected one of %s, or all", name,
                       string_list_join(valid_names, ", "));
}

static Status find_correction_method(const char *name, const CorrectionMethod **correction, Error *err)
{
    StringList valid_names = nullptr;
    for (size_t i = 0; i < G_N_ELEMENTS(CORRECTION_METHODS); i++) {
        *correction = &CORRECTION_METHODS[i];
        if (!*name || matches_name(name, (*correction)->name) || matches_name(name, (*correction)->alias))
            return STATUS_OK;
        valid_names = string_list_append(valid_names, (*correction)->name);
    }
    return INPUT_ERROR(err, "unknown correction \"%s\"; expected one of %s", name, string_list_join(valid_names, ", "));
}

static Status validate_options(const TestOptions *options, Error *err)
{
    if (!(options->alpha >= 1e-9 && options->alpha < 0.5))
        return INPUT_ERROR(err,
                           "alpha is %g; expected a significance level of at least 1e-9 and below 0.5, such as 0.05",
                           options->alpha);
    if (!(options->margin >= 0 && options->margin < 1))
        return INPUT_ERROR(err, "margin is %g F1 points; expected a value between 0 and 100", 100 * options->margin);
    return STATUS_OK;
}

Status test_options_check_margin(const TestOptions *options, Error *err)
{
    if (options->primary_method->decision_rule == DECISION_EQUIVALENCE && options->margin == 0)
        return INPUT_ERROR(err,
                           "test \"%s\" requires an equivalence margin; set --margin, or `margin:` in the sweep file",
                           options->primary_method->name);
    return STATUS_OK;
}

Status test_options_apply_overrides(TestOptions *options, const TestOverrides *overrides, Error *err)
{
    if (overrides->test_name && g_ascii_strcasecmp(overrides->test_name, "all") == 0)
        options->should_run_all_methods = true;
    else if (overrides->test_name &&
             matches_name(overrides->test_name, test_method_get_by_id(TEST_RANDOM_EFFECTS)->name))
        options->should_run_random_effects = true;
    else if (overrides->test_name)
        TRY(find_test_method(overrides->test_name, &options->primary_method, err));
    if (overrides->correction_name)
        TRY(find_correction_method(overrides->correction_name, &options->correction, err));
    if (overrides->alpha != 0)
        options->alpha = overrides->alpha;
    if (overrides->margin != 0)
        options->margin = overrides->margin;
    return validate_options(options, err);
}

Status test_options_read_metadata(const SweepMetadata *metadata, TestOptions *options, Error *err)
{
    *options = (TestOptions){.primary_method = test_method_get_by_id(DEFAULT_TEST_METHOD),
                             .correction = &CORRECTION_METHODS[0],
                             .alpha = DEFAULT_ALPHA};
    TestOverrides sweep_keys = {.test_name = metadata->test_name,
                                .correction_name = metadata->correction_name,
                                .alpha = metadata->alpha,
                                .margin = metadata->margin};
    return test_options_apply_overrides(options, &sweep_keys, err);
}

bool test_options_are_equivalent(const TestOptions *a, const TestOptions *b)
{
    return a->primary_method == b->primary_method && a->correction == b->correction && a->alpha == b->alpha &&
           a->margin == b->margin;
}

bool test_options_includes_method(const TestOptions *options, const TestMethod *method)
{
    if (method->id == TEST_TWO_WAY || method->id == TEST_PAIRED_T || method == options->primary_method)
        return true;
    if (method->id == TEST_RANDOM_EFFECTS && options->should_run_random_effects)
        return true;
    return options->should_run_all_methods && (method->decision_rule != DECISION_EQUIVALENCE || options->margin > 0);
}

/* The variances from which `seed: auto` decides whether a test group gets more seeds. */
#pragma once

#include "results/evaluation/evaluation_input.h"

/* Appends to `variances` (ComparisonVariance) one element for each deciding comparison in the test group of `spec`.
   Those are the declared comparisons between models or, if the group has none, those against chance, except any that
   more seeds cannot affect. */
[[nodiscard]] Status seed_precision_append_variances(const EvaluationInput *input, const JobSpec *spec,
                                                     GArray *variances, Error *err);

/* For a sweep with `seed: auto`: sets `*has_rounds_left` to whether a planned job is pending, or a test group with
   fewer than max_seeds seeds requires more. */
[[nodiscard]] Status seed_precision_check_rounds(const EvaluationInput *input, bool *has_rounds_left, Error *err);

/* Training of linear support-vector machines through LIBLINEAR. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* Returns an input error if the program was built without LIBLINEAR. */
[[nodiscard]] Status liblinear_check_available(Error *err);

/* Labelled training rows with a fixed number of features. */
typedef struct LinearProblem LinearProblem;

/* Returns a problem with no rows. The caller frees it. */
LinearProblem *linear_problem_new(size_t feature_count);
void linear_problem_free(LinearProblem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinearProblem, linear_problem_free)

/* Appends a copy of one row. `feature_indices` and `values` have `value_count` elements. If `feature_indices` is
   nullptr the row is dense; if `values` is nullptr every value is 1. */
void linear_problem_add_row(LinearProblem *problem, uint32_t label, const uint32_t *feature_indices,
                            const float *values, size_t value_count);

/* Returns the number of rows added to `problem`. */
size_t linear_problem_get_row_count(const LinearProblem *problem);

/* Both solvers minimise |w|^2 / 2 + cost * (squared hinge loss). */
typedef enum LinearSolver : uint8_t {
    LINEAR_SOLVER_DUAL,   /* coordinate descent in an order determined by the seed: for sparse rows */
    LINEAR_SOLVER_NEWTON, /* warm-starts from the given weights: for an increasing series of costs */
} LinearSolver;

typedef struct LinearSolverOptions {
    LinearSolver solver;
    double cost;
    uint32_t seed;
} LinearSolverOptions;

/* Trains `weights` (feature_count + 1, the bias last) to separate the rows with `positive_label` from all others.
   Requires at least one row. */
[[nodiscard]] Status linear_problem_train_weights(const LinearProblem *problem, uint32_t positive_label,
                                                  LinearSolverOptions options, float *weights, Error *err);

#include "math/ml/linear_problem.h"

#include <stdlib.h>

#ifdef WITH_LIBLINEAR
#include <linear.h>
#else
struct feature_node {
    int index;
    double value;
};
#endif

struct LinearProblem {
    size_t feature_count;
    GArray *nodes; /* feature_node: for each row, its features (indexed from 1), the bias feature and a terminator */
    GArray *row_starts; /* size_t: the index of each row's first node */
    GArray *labels;     /* uint32_t */
};

LinearProblem *linear_problem_new(size_t feature_count)
{
    LinearProblem *problem = g_new(LinearProblem, 1);
    *problem = (LinearProblem){feature_count, g_array_new(false, false, sizeof(struct feature_node)),
                               g_array_new(false, false, sizeof(size_t)), g_array_new(false, false, sizeof(uint32_t))};
    return problem;
}

void linear_problem_free(LinearProblem *problem)
{
    if (!problem)
        return;
    g_array_unref(problem->nodes);
    g_array_unref(problem->row_starts);
    g_array_unref(problem->labels);
    g_free(problem);
}

void linear_problem_add_row(LinearProblem *problem, uint32_t label, const uint32_t *feature_indices,
                            const float *values, size_t value_count)
{
    size_t start = problem->nodes->len;
    g_array_append_val(problem->row_starts, start);
    g_array_append_val(problem->labels, label);
    g_array_set_size(problem->nodes, start + value_count + 2);
    struct feature_node *row = &g_array_index(problem->nodes, struct feature_node, start);
    for (size_t i = 0; i < value_count; i++)
        row[i] = (struct feature_node){(int)(feature_indices ? feature_indices[i] : i) + 1, values ? values[i] : 1};
    row[value_count] = (struct feature_node){(int)problem->feature_count + 1, 1};
    row[value_count + 1] = (struct feature_node){-1, 0};
}

size_t linear_problem_get_row_count(const LinearProblem *problem)
{
    return problem->labels->len;
}

#ifdef WITH_LIBLINEAR

Status liblinear_check_available(Error *)
{
    return STATUS_OK;
}

static void discard_output(const char *)
{
}

/* LIBLINEAR shuffles with rand(), whose state is process-wide. */
static struct model *train_with_seed(const struct problem *rows, const struct parameter *parameter, uint32_t seed)
{
    static GMutex mutex;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    set_print_string_function(discard_output);
    srand(seed);
    return train(rows, parameter);
}

Status linear_problem_train_weights(const LinearProblem *problem, uint32_t positive_label, LinearSolverOptions options,
                                    float *weights, Error *err)
{
    size_t row_count = problem->labels->len, weight_count = problem->feature_count + 1;
    g_autofree double *signs = g_new(double, row_count);
    g_autofree struct feature_node **rows = g_new(struct feature_node *, row_count);
    for (size_t i = 0; i < row_count; i++) {
        signs[i] = g_array_index(problem->labels, uint32_t, i) == positive_label ? 1 : -1;
        rows[i] = &g_array_index(problem->nodes, struct feature_node, g_array_index(problem->row_starts, size_t, i));
    }
    bool is_newton = options.solver == LINEAR_SOLVER_NEWTON;
    g_autofree double *initial_weights = is_newton ? g_new(double, weight_count) : nullptr;
    for (size_t i = 0; is_newton && i < weight_count; i++)
        initial_weights[i] = weights[i];

    struct problem binary_problem = {.l = (int)row_count, .n = (int)weight_count, .y = signs, .x = rows, .bias = -1};
    struct parameter parameter = {.solver_type = is_newton ? L2R_L2LOSS_SVC : L2R_L2LOSS_SVC_DUAL,
                                  .eps = is_newton ? 0.01 : 0.1, /* the defaults of LIBLINEAR's `train` program */
                                  .C = options.cost,
                                  .init_sol = initial_weights};
#if LIBLINEAR_VERSION >= 240
    parameter.regularize_bias = 1; /* what earlier versions always do */
#endif
    const char *message = check_parameter(&binary_problem, &parameter);
    if (message)
        return RUNTIME_ERROR(err, "LIBLINEAR rejected its parameters: %s", message);
    struct model *model = train_with_seed(&binary_problem, &parameter, options.seed);
    /* LIBLINEAR's weights score model->label[0], which is -1 only if no row is positive. */
    for (size_t i = 0; i < weight_count; i++)
        weights[i] = (float)(model->w[i] * model->label[0]);
    free_and_destroy_model(&model);
    return STATUS_OK;
}

#else

Status liblinear_check_available(Error *err)
{
    return INPUT_ERROR(
        err, "this program was built without LIBLINEAR, which the Japanese parser and the SVM require; install it "
             "(Debian: liblinear-dev) and run make again");
}

Status linear_problem_train_weights(const LinearProblem *, uint32_t, LinearSolverOptions, float *, Error *err)
{
    return liblinear_check_available(err);
}

#endif

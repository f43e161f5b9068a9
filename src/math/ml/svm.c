#include "math/ml/svm.h"

#include <math.h>

#include "math/ml/linear_problem.h"

/* The cost search is geometric, in units of 1 / (mean squared norm of a row). Large costs are slow to fit, so it stops
   after MAX_COSTS_WITHOUT_IMPROVEMENT consecutive costs that do not improve dev F1. */
constexpr double MIN_RELATIVE_COST = 1.0 / 256;
constexpr double COST_FACTOR = 4;
constexpr size_t MAX_COST_COUNT = 9;
constexpr size_t MAX_COSTS_WITHOUT_IMPROVEMENT = 3;

/* Features are at most 1 in magnitude, so a smaller standard deviation is rounding error. */
constexpr double MIN_STANDARD_DEVIATION = 1e-6;

constexpr char MEAN_ARRAY[] = "weights/mean";
constexpr char SCALE_ARRAY[] = "weights/scale";
constexpr char WEIGHTS_ARRAY[] = "weights/svm";
constexpr char INVERSE_TEMPERATURE_ARRAY[] = "weights/sharpness";

FeatureMatrix *feature_matrix_new(size_t example_count, size_t dense_feature_count, size_t sparse_feature_count)
{
    FeatureMatrix *features = g_new(FeatureMatrix, 1);
    *features = (FeatureMatrix){
        .dense = matrix_wrap_array(floats_new(example_count * dense_feature_count), example_count, dense_feature_count),
        .sparse_feature_count = sparse_feature_count,
        .sparse_indices = g_array_new(false, false, sizeof(uint32_t)),
        .sparse_ends = g_array_new(false, false, sizeof(size_t)),
    };
    return features;
}

void feature_matrix_free(FeatureMatrix *features)
{
    if (!features)
        return;
    g_free(features->dense.data);
    g_array_unref(features->sparse_indices);
    g_array_unref(features->sparse_ends);
    g_free(features);
}

static size_t count_weights_per_output(const FeatureMatrix *features)
{
    return features->dense.column_count + features->sparse_feature_count + 1;
}

/* Borrows its arrays. */
typedef struct Svm {
    const float *mean, *scale; /* (dense feature count) */
    Matrix weights;            /* (output count, dense feature count + sparse feature count + 1), the bias last */
} Svm;

/* One example's standardised dense features, followed by its non-zero sparse features. */
typedef struct SparseRow {
    GArray *indices; /* uint32_t */
    GArray *values;  /* float */
} SparseRow;

static SparseRow create_sparse_row()
{
    return (SparseRow){g_array_new(false, false, sizeof(uint32_t)), g_array_new(false, false, sizeof(float))};
}

static void clear_sparse_row(SparseRow *row)
{
    g_array_unref(row->indices);
    g_array_unref(row->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SparseRow, clear_sparse_row)

static void fill_sparse_row(SparseRow *row, const Svm *svm, const FeatureMatrix *features, size_t example_index)
{
    size_t dense_count = features->dense.column_count;
    size_t sparse_start = example_index ? g_array_index(features->sparse_ends, size_t, example_index - 1) : 0;
    size_t sparse_count = g_array_index(features->sparse_ends, size_t, example_index) - sparse_start;
    uint32_t *indices = (uint32_t *)g_array_set_size(row->indices, dense_count + sparse_count)->data;
    float *values = (float *)g_array_set_size(row->values, dense_count + sparse_count)->data;
    const float *dense_row = matrix_get_row(features->dense, example_index);
    for (size_t i = 0; i < dense_count; i++) {
        indices[i] = (uint32_t)i;
        values[i] = (dense_row[i] - svm->mean[i]) * svm->scale[i];
    }
    for (size_t i = 0; i < sparse_count; i++) {
        indices[dense_count + i] =
            (uint32_t)(dense_count + g_array_index(features->sparse_indices, uint32_t, sparse_start + i));
        values[dense_count + i] = 1;
    }
}

/* margins: (example count, output count) */
static void compute_margins(const Svm *svm, const FeatureMatrix *features, float *margins)
{
    g_auto(SparseRow) row = create_sparse_row();
    for (size_t example_index = 0; example_index < features->dense.row_count; example_index++) {
        fill_sparse_row(&row, svm, features, example_index);
        for (size_t k = 0; k < svm->weights.row_count; k++) {
            const float *weights = matrix_get_row(svm->weights, k);
            double sum = weights[svm->weights.column_count - 1];
            for (size_t i = 0; i < row.indices->len; i++)
                sum += (double)weights[g_array_index(row.indices, uint32_t, i)] * g_array_index(row.values, float, i);
            *margins++ = (float)sum;
        }
    }
}

/* With one output, the negative class has the implicit margin 0. `probabilities` may alias `margins`. */
static void apply_softmax(const float *margins, size_t example_count, size_t output_count, double inverse_temperature,
                          float *probabilities)
{
    for (size_t i = 0; i < example_count; i++, margins += output_count, probabilities += output_count) {
        double max_margin = output_count == 1 ? 0 : margins[0], exponentials[MAX_CLASSES];
        for (size_t k = 0; k < output_count; k++)
            max_margin = MAX(max_margin, margins[k]);
        double sum = output_count == 1 ? exp(-inverse_temperature * max_margin) : 0;
        for (size_t k = 0; k < output_count; k++)
            sum += exponentials[k] = exp(inverse_temperature * (margins[k] - max_margin));
        for (size_t k = 0; k < output_count; k++)
            probabilities[k] = (float)(exponentials[k] / sum);
    }
}

/* Examples with none of the task's classes are ignored. */
static double compute_log_loss(const Label *labels, const float *probabilities, size_t example_count,
                               size_t output_count)
{
    double loss = 0;
    for (size_t i = 0; i < example_count; i++) {
        if (!labels[i].class_mask)
            continue;
        double probability = probabilities[i * output_count + (output_count == 1 ? 0 : labels[i].first_class)];
        loss -= log(output_count == 1 && !labels[i].first_class ? 1 - probability : probability);
    }
    return loss;
}

/* Temperature scaling: returns the inverse temperature with the minimum log loss on dev, from a geometric grid. It does
   not change any predicted class. */
static float fit_inverse_temperature(const SvmTrainingInput *input, const float *dev_margins)
{
    size_t example_count = input->dev_features->dense.row_count;
    size_t output_count = classification_task_get_output_count(input->task);
    size_t probability_count = example_count * output_count;
    g_autofree float *probabilities = g_new(float, probability_count);
    double best_value = 1, min_loss = INFINITY;
    for (int step = -8; step <= 24; step++) {
        double inverse_temperature = exp2(step / 4.0);
        apply_softmax(dev_margins, example_count, output_count, inverse_temperature, probabilities);
        double loss = compute_log_loss(input->dev_labels, probabilities, example_count, output_count);
        if (loss < min_loss) {
            min_loss = loss;
            best_value = inverse_temperature;
        }
    }
    return (float)best_value;
}

/* Adds the mean and the reciprocal standard deviation of each column of `dense` to `arrays`, and returns an Svm that
   has them and no weights. */
static Svm fit_standardisation(Matrix dense, ArrayMap *arrays)
{
    float *mean = array_map_allocate_array(arrays, MEAN_ARRAY, ARRAY_F32, dense.column_count, 0);
    float *scale = array_map_allocate_array(arrays, SCALE_ARRAY, ARRAY_F32, dense.column_count, 0);
    for (size_t j = 0; j < dense.column_count; j++) {
        double sum = 0, sum_of_squares = 0;
        for (size_t i = 0; i < dense.row_count; i++)
            sum += matrix_get_row(dense, i)[j];
        mean[j] = (float)(sum / (double)dense.row_count);
        for (size_t i = 0; i < dense.row_count; i++)
            sum_of_squares += pow(matrix_get_row(dense, i)[j] - mean[j], 2);
        double standard_deviation = sqrt(sum_of_squares / (double)dense.row_count);
        scale[j] = standard_deviation > MIN_STANDARD_DEVIATION ? (float)(1 / standard_deviation) : 0;
    }
    return (Svm){.mean = mean, .scale = scale};
}

static LinearProblem *build_problem(const SvmTrainingInput *input, const Svm *svm)
{
    LinearProblem *problem = linear_problem_new(svm->weights.column_count - 1);
    g_auto(SparseRow) row = create_sparse_row();
    for (size_t i = 0; i < input->train_features->dense.row_count; i++) {
        fill_sparse_row(&row, svm, input->train_features, i);
        linear_problem_add_row(problem, input->train_labels[i].first_class, (uint32_t *)row.indices->data,
                               (float *)row.values->data, row.indices->len);
    }
    return problem;
}

static double compute_search_cost(const FeatureMatrix *features, size_t cost_index)
{
    double mean_squared_norm = (double)features->dense.column_count +
                               (double)features->sparse_indices->len / (double)features->dense.row_count + 1;
    return MIN_RELATIVE_COST * pow(COST_FACTOR, (double)cost_index) / mean_squared_norm;
}

/* Trains each row of `weights` at `cost`, starting from its current values. */
static Status train_one_versus_rest(const LinearProblem *problem, const ClassificationTask *task, double cost,
                                    Matrix weights, Error *err)
{
    LinearSolverOptions options = {.solver = LINEAR_SOLVER_NEWTON, .cost = cost};
    for (uint32_t k = 0; k < weights.row_count; k++)
        TRY(linear_problem_train_weights(problem, task->is_binary ? 1 : k, options, matrix_get_row(weights, k), err));
    return STATUS_OK;
}

Status svm_train_weights(SvmTrainingInput input, ArrayMap *arrays, size_t *best_cost_index, Error *err)
{
    size_t output_count = classification_task_get_output_count(input.task);
    size_t column_count = count_weights_per_output(input.train_features), weight_count = output_count * column_count;
    size_t dev_count = input.dev_features->dense.row_count, margin_count = dev_count * output_count;
    g_autofree float *weights = g_new0(float, weight_count), *margins = g_new(float, margin_count);
    Svm svm = fit_standardisation(input.train_features->dense, arrays);
    svm.weights = matrix_wrap_array(weights, output_count, column_count);
    g_autoptr(LinearProblem) problem = build_problem(&input, &svm);

    double costs[MAX_COST_COUNT], dev_scores[MAX_COST_COUNT];
    size_t cost_count = 0, max_cost_count = input.cost > 0 ? 1 : MAX_COST_COUNT;
    *best_cost_index = 0;
    while (cost_count < max_cost_count && cost_count <= *best_cost_index + MAX_COSTS_WITHOUT_IMPROVEMENT) {
        size_t i = cost_count++;
        costs[i] = input.cost > 0 ? input.cost : compute_search_cost(input.train_features, i);
        TRY(train_one_versus_rest(problem, input.task, costs[i], svm.weights, err));
        compute_margins(&svm, input.dev_features, margins);
        dev_scores[i] = metrics_compute_from_probabilities(input.task, input.dev_labels, margins, dev_count, 0).f1;
        if (i == 0 || dev_scores[i] > dev_scores[*best_cost_index]) {
            *best_cost_index = i;
            float inverse_temperature = fit_inverse_temperature(&input, margins);
            array_map_put_array(arrays, WEIGHTS_ARRAY, ARRAY_F32, output_count, column_count, weights);
            array_map_put_array(arrays, INVERSE_TEMPERATURE_ARRAY, ARRAY_F32, 1, 0, &inverse_temperature);
        }
    }
    array_map_put_array(arrays, "history/cost", ARRAY_F64, cost_count, 0, costs);
    array_map_put_array(arrays, "history/dev_f1", ARRAY_F64, cost_count, 0, dev_scores);
    return STATUS_OK;
}

static Status load_floats(ArrayMap *arrays, const char *name, size_t row_count, size_t column_count,
                          const float **values, Error *err)
{
    const Array *array;
    TRY(array_map_require_array(arrays, name, ARRAY_F32, row_count, column_count, &array, err));
    *values = array->data;
    return STATUS_OK;
}

Status svm_predict_probabilities(const ClassificationTask *task, ArrayMap *arrays, const FeatureMatrix *features,
                                 float *probabilities, Error *err)
{
    size_t dense_count = features->dense.column_count, output_count = classification_task_get_output_count(task);
    size_t column_count = count_weights_per_output(features);
    const float *weights, *inverse_temperature;
    TRY(load_floats(arrays, WEIGHTS_ARRAY, output_count, column_count, &weights, err));
    TRY(load_floats(arrays, INVERSE_TEMPERATURE_ARRAY, 1, 0, &inverse_temperature, err));
    Svm svm = {.weights = matrix_wrap_array(weights, output_count, column_count)};
    if (dense_count) {
        TRY(load_floats(arrays, MEAN_ARRAY, dense_count, 0, &svm.mean, err));
        TRY(load_floats(arrays, SCALE_ARRAY, dense_count, 0, &svm.scale, err));
    }
    compute_margins(&svm, features, probabilities);
    apply_softmax(probabilities, features->dense.row_count, output_count, *inverse_temperature, probabilities);
    return STATUS_OK;
}

/* The encoder of precomputed feature vectors. */
#include <math.h>

#include "math/ml/encoder.h"

typedef struct FeatureEncoder {
    Encoder base;
    Matrix features;
    Parameter centre, scale; /* (1, output_dim); stored with the weights, but not trained */
} FeatureEncoder;

static void run_forward(Encoder *base, Matrix output, const uint32_t *pair_indices, bool)
{
    const FeatureEncoder *encoder = (FeatureEncoder *)base;
    const float *restrict centre = encoder->centre.values.data, *restrict scale = encoder->scale.values.data;
    for (size_t i = 0; i < output.row_count; i++) {
        float *restrict y = matrix_get_row(output, i);
        const float *restrict x = matrix_get_row(encoder->features, pair_indices[i]);
        for (size_t j = 0; j < output.column_count; j++)
            y[j] = (x[j] - centre[j]) * scale[j];
    }
}

/* Sums are of deviations from the first row, so that a column with a large mean loses no precision and a constant
   column has a variance of exactly 0. */
static void fit_standardisation(FeatureEncoder *encoder, Subset train)
{
    constexpr double MAX_SCALE = 1e30; /* finite as a float */
    size_t dim = encoder->base.output_dim, varying_column_count = 0;
    g_autofree double *sums = g_new0(double, dim), *sums_of_squares = g_new0(double, dim);
    g_autofree double *variances = g_new(double, dim);
    const float *first_row = matrix_get_row(encoder->features, train.pair_indices[0]);
    for (size_t i = 0; i < train.pair_count; i++) {
        const float *row = matrix_get_row(encoder->features, train.pair_indices[i]);
        for (size_t j = 0; j < dim; j++) {
            double deviation = (double)row[j] - first_row[j];
            sums[j] += deviation;
            sums_of_squares[j] += deviation * deviation;
        }
    }
    for (size_t j = 0; j < dim; j++) {
        double mean_deviation = sums[j] / (double)train.pair_count;
        encoder->centre.values.data[j] = (float)(first_row[j] + mean_deviation);
        variances[j] = sums_of_squares[j] / (double)train.pair_count - mean_deviation * mean_deviation;
        varying_column_count += variances[j] > 0;
    }
    for (size_t j = 0; j < dim; j++)
        encoder->scale.values.data[j] =
            variances[j] > 0 ? (float)MIN(1 / sqrt(variances[j] * (double)varying_column_count), MAX_SCALE) : 0;
}

static void save_weights(Encoder *base, ArrayMap *weights)
{
    FeatureEncoder *encoder = (FeatureEncoder *)base;
    parameter_save_values(&encoder->centre, weights);
    parameter_save_values(&encoder->scale, weights);
}

static Status load_weights(Encoder *base, ArrayMap *weights, Error *err)
{
    FeatureEncoder *encoder = (FeatureEncoder *)base;
    TRY(parameter_load_values(&encoder->centre, weights, err));
    return parameter_load_values(&encoder->scale, weights, err);
}

static void free_encoder(Encoder *base)
{
    FeatureEncoder *encoder = (FeatureEncoder *)base;
    parameter_clear(&encoder->centre);
    parameter_clear(&encoder->scale);
    g_free(encoder);
}

Encoder *feature_encoder_new(const char *name, Matrix features, Subset train)
{
    g_autofree char *centre_name = g_strconcat("centre_of_", name, nullptr);
    g_autofree char *scale_name = g_strconcat("scale_of_", name, nullptr);
    FeatureEncoder *encoder = g_new(FeatureEncoder, 1);
    *encoder = (FeatureEncoder){
        .base = {.name = name,
                 .output_dim = features.column_count,
                 .forward = run_forward,
                 .free = free_encoder,
                 .save_weights = save_weights,
                 .load_weights = load_weights},
        .features = features,
        .centre = parameter_new(centre_name, 1, features.column_count, 1, 0),
        .scale = parameter_new(scale_name, 1, features.column_count, 1, 0),
    };
    if (train.pair_count)
        fit_standardisation(encoder, train);
    return &encoder->base;
}

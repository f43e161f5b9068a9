#include "math/ml/classifier.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"
#include "math/kernels/blas.h"
#include "math/ml/linear_layer.h"

constexpr size_t PREDICTION_BATCH_SIZE = 64;

/* One encoder and its block of the hidden layer's weights. */
typedef struct EncoderBranch {
    Encoder *encoder;
    LinearLayer *layer;    /* (encoder->output_dim, hidden_dim) */
    Matrix input, d_input; /* (max batch size, encoder->output_dim) */
} EncoderBranch;

struct Classifier {
    EncoderBranch *branches;
    size_t branch_count;
    Parameter hidden_bias, output_weights, output_bias;   /* output_weights: (hidden_dim, class_count) */
    Matrix hidden, d_hidden, masked_hidden, dropout_mask; /* (max batch size, hidden_dim) */
    Matrix logits;                                        /* (max batch size, class_count) */
    float *d_hidden_bias;
    Matrix d_output_weights;
    float dropout_rate;
    Random dropout_random;
};

static Matrix slice_batch(Matrix matrix, size_t batch_size)
{
    return matrix_slice_rows(matrix, 0, batch_size);
}

/* hidden = tanh(bias + the sum over branches of input * weights) */
static void run_hidden_forward(Classifier *classifier, const uint32_t *pair_indices, size_t batch_size,
                               bool is_training)
{
    Matrix hidden = slice_batch(classifier->hidden, batch_size);
    parameter_broadcast_bias(hidden, &classifier->hidden_bias);
    for (size_t i = 0; i < classifier->branch_count; i++) {
        EncoderBranch *branch = &classifier->branches[i];
        Matrix input = slice_batch(branch->input, batch_size);
        branch->encoder->forward(branch->encoder, input, pair_indices, is_training);
        linear_layer_forward(branch->layer, hidden, input, &branch->encoder->backward_reads);
    }
    kernels.tanh_forward(hidden.data, hidden.data, batch_size * hidden.stride);
}

/* Propagates classifier->d_hidden, and updates the hidden layer and the encoders. */
static void run_hidden_backward(Classifier *classifier, size_t batch_size, AdamStep step)
{
    Matrix d_hidden = slice_batch(classifier->d_hidden, batch_size);
    kernels.tanh_backward(d_hidden.data, d_hidden.data, classifier->hidden.data, batch_size * d_hidden.stride);
    for (size_t i = 0; i < classifier->branch_count; i++) {
        EncoderBranch *branch = &classifier->branches[i];
        Encoder *encoder = branch->encoder;
        Matrix input = slice_batch(branch->input, batch_size), d_input = slice_batch(branch->d_input, batch_size);
        linear_layer_backward(branch->layer, encoder->backward ? &d_input : nullptr, d_hidden, input, step,
                              &encoder->backward_reads);
        if (encoder->backward)
            encoder->backward(encoder, d_input, input, step);
    }
    parameter_update_bias(&classifier->hidden_bias, d_hidden, classifier->d_hidden_bias, step);
}

/* y = x * dropout_mask, element-wise. `x` has the layout of `y`, and may alias it. */
static void apply_dropout_mask(const Classifier *classifier, Matrix y, const float *x)
{
    for (size_t i = 0; i < y.row_count * y.stride; i++)
        y.data[i] = x[i] * classifier->dropout_mask.data[i];
}

/* Draws a new mask (inverted dropout) and returns the masked hidden activations. */
static Matrix run_dropout_forward(Classifier *classifier, size_t batch_size)
{
    float rate = classifier->dropout_rate;
    if (rate == 0)
        return slice_batch(classifier->hidden, batch_size);
    for (size_t i = 0; i < batch_size; i++) {
        float *mask = matrix_get_row(classifier->dropout_mask, i);
        for (size_t j = 0; j < classifier->dropout_mask.column_count; j++)
            mask[j] = (float)(random_draw_uniform(&classifier->dropout_random) >= rate) / (1 - rate);
    }
    Matrix masked_hidden = slice_batch(classifier->masked_hidden, batch_size);
    apply_dropout_mask(classifier, masked_hidden, classifier->hidden.data);
    return masked_hidden;
}

static Matrix compute_logits(Classifier *classifier, Matrix hidden)
{
    Matrix logits = slice_batch(classifier->logits, hidden.row_count);
    parameter_broadcast_bias(logits, &classifier->output_bias);
    matrix_multiply(logits, hidden, classifier->output_weights.values, 1);
    return logits;
}

/* Replaces the logits `x` by probabilities. Returns their log-sum-exp. */
static float apply_softmax(float *x, size_t class_count)
{
    float max_logit = x[0], sum = 0;
    for (size_t k = 1; k < class_count; k++)
        max_logit = MAX(max_logit, x[k]);
    for (size_t k = 0; k < class_count; k++)
        sum += x[k] = expf(x[k] - max_logit);
    for (size_t k = 0; k < class_count; k++)
        x[k] /= sum;
    return max_logit + logf(sum);
}

/* Returns the summed cross-entropy, and replaces `logits` by the gradient of its mean. */
static double compute_cross_entropy(Matrix logits, const uint32_t *gold_classes)
{
    double loss = 0;
    for (size_t i = 0; i < logits.row_count; i++) {
        float *row = matrix_get_row(logits, i);
        loss -= row[gold_classes[i]];
        loss += apply_softmax(row, logits.column_count);
        for (size_t k = 0; k < logits.column_count; k++)
            row[k] = (row[k] - (float)(k == gold_classes[i])) / (float)logits.row_count;
    }
    return loss;
}

double classifier_train_batch(Classifier *classifier, const uint32_t *pair_indices, const uint32_t *gold_classes,
                              size_t batch_size, AdamStep step)
{
    run_hidden_forward(classifier, pair_indices, batch_size, true);
    Matrix hidden = run_dropout_forward(classifier, batch_size);
    Matrix d_logits = compute_logits(classifier, hidden);
    double loss = compute_cross_entropy(d_logits, gold_classes);

    Matrix d_hidden = slice_batch(classifier->d_hidden, batch_size);
    matrix_multiply_transposed_b(d_hidden, d_logits, classifier->output_weights.values, 0);
    matrix_multiply_transposed_a(classifier->d_output_weights, hidden, d_logits, 0);
    parameter_update_rows(&classifier->output_weights, 0, classifier->d_output_weights, step);
    parameter_update_bias(&classifier->output_bias, d_logits, classifier->d_output_weights.data, step);
    if (classifier->dropout_rate != 0)
        apply_dropout_mask(classifier, d_hidden, d_hidden.data);
    run_hidden_backward(classifier, batch_size, step);
    return loss;
}

void classifier_predict_probabilities(Classifier *classifier, const uint32_t *pair_indices, size_t pair_count,
                                      float *probabilities, size_t output_count)
{
    for (size_t start = 0; start < pair_count; start += PREDICTION_BATCH_SIZE) {
        size_t batch_size = MIN(PREDICTION_BATCH_SIZE, pair_count - start);
        run_hidden_forward(classifier, pair_indices + start, batch_size, false);
        Matrix logits = compute_logits(classifier, slice_batch(classifier->hidden, batch_size));
        for (size_t i = 0; i < batch_size; i++) {
            float *row = matrix_get_row(logits, i);
            apply_softmax(row, logits.column_count);
            memcpy(probabilities + (start + i) * output_count, row + logits.column_count - output_count,
                   output_count * sizeof(float));
        }
    }
}

void classifier_save_weights(Classifier *classifier, ArrayMap *weights)
{
    for (size_t i = 0; i < classifier->branch_count; i++) {
        EncoderBranch *branch = &classifier->branches[i];
        linear_layer_save_weights(branch->layer, weights);
        if (branch->encoder->save_weights)
            branch->encoder->save_weights(branch->encoder, weights);
    }
    parameter_save_values(&classifier->hidden_bias, weights);
    parameter_save_values(&classifier->output_weights, weights);
    parameter_save_values(&classifier->output_bias, weights);
}

Status classifier_load_weights(Classifier *classifier, ArrayMap *weights, Error *err)
{
    for (size_t i = 0; i < classifier->branch_count; i++) {
        EncoderBranch *branch = &classifier->branches[i];
        TRY(linear_layer_load_weights(branch->layer, weights, err));
        if (branch->encoder->load_weights)
            TRY(branch->encoder->load_weights(branch->encoder, weights, err));
    }
    TRY(parameter_load_values(&classifier->hidden_bias, weights, err));
    TRY(parameter_load_values(&classifier->output_weights, weights, err));
    return parameter_load_values(&classifier->output_bias, weights, err);
}

Classifier *classifier_new(Encoder *const *encoders, size_t encoder_count, ClassifierOptions options, uint64_t seed)
{
    size_t input_dim = 0, hidden_dim = options.hidden_dim;
    size_t row_count = MAX(options.max_batch_size, PREDICTION_BATCH_SIZE);
    for (size_t i = 0; i < encoder_count; i++)
        input_dim += encoders[i]->output_dim;
    Classifier *classifier = g_new(Classifier, 1);
    *classifier = (Classifier){
        .branches = g_new(EncoderBranch, encoder_count),
        .branch_count = encoder_count,
        .hidden_bias = parameter_new("hidden_bias", 1, hidden_dim, input_dim, seed),
        .output_weights = parameter_new("output", hidden_dim, options.class_count, hidden_dim, seed),
        .output_bias = parameter_new("output_bias", 1, options.class_count, hidden_dim, seed),
        .hidden = matrix_new_padded(row_count, hidden_dim),
        .d_hidden = matrix_new_padded(row_count, hidden_dim),
        .masked_hidden = matrix_new_padded(row_count, hidden_dim),
        .dropout_mask = matrix_new_padded(row_count, hidden_dim),
        .logits = matrix_new_padded(row_count, options.class_count),
        .d_hidden_bias = floats_new(floats_get_padded_count(hidden_dim)),
        .d_output_weights = matrix_new_padded(hidden_dim, options.class_count),
        .dropout_rate = (float)options.dropout_rate,
        .dropout_random = random_create_stream(seed, "dropout"),
    };
    for (size_t i = 0; i < encoder_count; i++) {
        Encoder *encoder = encoders[i];
        g_autofree char *name = g_strconcat("hidden_from_", encoder->name, nullptr);
        classifier->branches[i] = (EncoderBranch){
            .encoder = encoder,
            .layer = linear_layer_new(name, encoder->output_dim, hidden_dim, input_dim, seed),
            .input = matrix_new_padded(row_count, encoder->output_dim),
            .d_input = matrix_new_padded(row_count, encoder->output_dim),
        };
    }
    return classifier;
}

void classifier_free(Classifier *classifier)
{
    if (!classifier)
        return;
    for (size_t i = 0; i < classifier->branch_count; i++) {
        EncoderBranch *branch = &classifier->branches[i];
        branch->encoder->free(branch->encoder);
        linear_layer_free(branch->layer);
        g_free(branch->input.data);
        g_free(branch->d_input.data);
    }
    parameter_clear(&classifier->hidden_bias);
    parameter_clear(&classifier->output_weights);
    parameter_clear(&classifier->output_bias);
    g_free(classifier->hidden.data);
    g_free(classifier->d_hidden.data);
    g_free(classifier->masked_hidden.data);
    g_free(classifier->dropout_mask.data);
    g_free(classifier->logits.data);
    g_free(classifier->d_hidden_bias);
    g_free(classifier->d_output_weights.data);
    g_free(classifier->branches);
    g_free(classifier);
}

#include "models/japanese/rae/autoencoder.h"

#include <math.h>

#include "core/base/random.h"
#include "math/kernels/kernels.h"

/* `values` is laid out like Autoencoder.parameters, here and in the next function. */
static Matrix get_encoder_view(float *values, size_t dim)
{
    return matrix_wrap_array(values, 2 * dim + 1, dim);
}

static Matrix get_decoder_view(float *values, size_t dim)
{
    return matrix_wrap_array(values + (2 * dim + 1) * dim, dim + 1, 2 * dim);
}

static void initialise_weights(Matrix weights, uint64_t seed, const char *purpose)
{
    Random random = random_create_stream(seed, purpose);
    size_t fan_in = weights.row_count - 1;
    random_fill_uniform(&random, weights.data, weights.row_count * weights.column_count, 1 / sqrtf((float)fan_in));
}

Autoencoder *autoencoder_new(Matrix embeddings, uint64_t seed)
{
    size_t dim = embeddings.column_count, parameter_count = (2 * dim + 1) * dim + (dim + 1) * 2 * dim;
    float *parameters = floats_new(parameter_count);
    Matrix encoder_weights = get_encoder_view(parameters, dim), decoder_weights = get_decoder_view(parameters, dim);
    initialise_weights(encoder_weights, seed, "autoencoder/encoder");
    initialise_weights(decoder_weights, seed, "autoencoder/decoder");
    Autoencoder *autoencoder = g_new(Autoencoder, 1);
    *autoencoder = (Autoencoder){.parameter_count = parameter_count,
                                 .parameters = parameters,
                                 .gradient = floats_new(parameter_count),
                                 .encoder_weights = encoder_weights,
                                 .decoder_weights = decoder_weights,
                                 .encoder = recursive_encoder_new(embeddings, encoder_weights),
                                 .decoder = unfolding_decoder_new(decoder_weights)};
    return autoencoder;
}

void autoencoder_free(Autoencoder *autoencoder)
{
    if (!autoencoder)
        return;
    unfolding_decoder_free(autoencoder->decoder);
    recursive_encoder_free(autoencoder->encoder);
    g_free(autoencoder->parameters);
    g_free(autoencoder->gradient);
    g_free(autoencoder);
}

double autoencoder_compute_loss(Autoencoder *autoencoder, const Composition *composition, float gradient_scale)
{
    size_t dim = autoencoder->encoder_weights.column_count;
    padded_layer_reload_weights(&autoencoder->encoder->layer);
    recursive_encoder_forward(autoencoder->encoder, composition);
    double loss = unfolding_decoder_forward(autoencoder->decoder, autoencoder->encoder);
    Matrix d_vectors = unfolding_decoder_backward(autoencoder->decoder, get_decoder_view(autoencoder->gradient, dim));
    recursive_encoder_backward(autoencoder->encoder, d_vectors, get_encoder_view(autoencoder->gradient, dim));
    for (size_t i = 0; i < autoencoder->parameter_count; i++)
        autoencoder->gradient[i] *= UNFOLDING_GRADIENT_FACTOR * gradient_scale;
    return loss;
}

bool autoencoder_is_trainable_sentence(TreeSpan sentence)
{
    return sentence.word_count > 1 && sentence.word_count <= MAX_AUTOENCODER_SENTENCE_WORDS;
}

void autoencoder_train(Autoencoder *autoencoder, const TreeSpan *sentences, size_t sentence_count,
                       AutoencoderSchedule schedule, double *epoch_losses)
{
    g_autofree float *first_moment = floats_new(autoencoder->parameter_count);
    g_autofree float *second_moment = floats_new(autoencoder->parameter_count);
    g_autofree uint32_t *sentence_order = g_new(uint32_t, sentence_count);
    for (size_t i = 0; i < sentence_count; i++)
        sentence_order[i] = (uint32_t)i;
    g_autoptr(Composition) composition = composition_new();
    Random random = random_create_stream(schedule.seed, "autoencoder/order");
    for (size_t epoch = 0, step_number = 0; epoch < schedule.epoch_count; epoch++) {
        random_sample_items(&random, sentence_order, sentence_count, sentence_count);
        double loss = 0;
        for (size_t batch_start = 0; batch_start < sentence_count; batch_start += schedule.batch_size) {
            size_t batch_size = MIN(schedule.batch_size, sentence_count - batch_start);
            composition_clear(composition);
            for (size_t i = batch_start; i < batch_start + batch_size; i++)
                composition_add_span(composition, sentences[sentence_order[i]]);
            loss += autoencoder_compute_loss(autoencoder, composition, 1 / (float)batch_size);
            AdamStep step = adam_compute_step(schedule.learning_rate, 0, ++step_number);
            kernels.adam_update(autoencoder->parameters, first_moment, second_moment, autoencoder->gradient,
                                autoencoder->parameter_count, step);
        }
        epoch_losses[epoch] = loss / (double)sentence_count;
    }
}

/* The unfolding recursive autoencoder, and its training loop. The word embeddings are fixed. */
#pragma once

#include "models/japanese/rae/unfolding_decoder.h"

/* The cost of unfolding is up to quadratic in the sentence length, so training skips longer sentences. */
constexpr size_t MAX_AUTOENCODER_SENTENCE_WORDS = 200;

typedef struct Autoencoder {
    size_t parameter_count;
    float *parameters, *gradient;            /* (parameter_count): the encoder's weights, then the decoder's */
    Matrix encoder_weights, decoder_weights; /* views of `parameters`: (2 dim + 1, dim) and (dim + 1, 2 dim) */
    RecursiveEncoder *encoder;
    UnfoldingDecoder *decoder;
} Autoencoder;

/* Draws the weights from `seed`. Borrows `embeddings`: (word_count, dim), each of unit length. The caller frees the
   result. */
Autoencoder *autoencoder_new(Matrix embeddings, uint64_t seed);
void autoencoder_free(Autoencoder *autoencoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Autoencoder, autoencoder_free)

/* Returns the reconstruction loss of `composition`, which must have an internal node: the sum of squared distances
   between all unfolded words and their embeddings. Sets autoencoder->gradient to `gradient_scale` times its gradient.
 */
double autoencoder_compute_loss(Autoencoder *autoencoder, const Composition *composition, float gradient_scale);

typedef struct AutoencoderSchedule {
    size_t epoch_count;
    size_t batch_size; /* in sentences */
    double learning_rate;
    uint64_t seed; /* for the order of the sentences */
} AutoencoderSchedule;

/* Whether `sentence` has 2 to MAX_AUTOENCODER_SENTENCE_WORDS words. */
bool autoencoder_is_trainable_sentence(TreeSpan sentence);
/* Trains with Adam on `sentences`, all of which must be trainable. Sets `epoch_losses` (epoch_count) to the mean loss
   per sentence. */
void autoencoder_train(Autoencoder *autoencoder, const TreeSpan *sentences, size_t sentence_count,
                       AutoencoderSchedule schedule, double *epoch_losses);

/* A multilayer perceptron: the concatenated outputs of several encoders, one tanh hidden layer, and a softmax. */
#pragma once

#include "math/ml/encoder.h"

typedef struct ClassifierOptions {
    size_t hidden_dim, class_count;
    size_t max_batch_size; /* of classifier_train_batch */
    double dropout_rate;   /* of the hidden units */
} ClassifierOptions;

typedef struct Classifier Classifier;

/* Returns a classifier initialised from `seed`, which the caller frees. Takes ownership of each of `encoders`. */
Classifier *classifier_new(Encoder *const *encoders, size_t encoder_count, ClassifierOptions options, uint64_t seed);
void classifier_free(Classifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classifier, classifier_free)

/* Applies one Adam step on the mean cross-entropy of a batch. Returns the summed loss before the step, in nats.
   pair_indices, gold_classes: (batch_size) */
double classifier_train_batch(Classifier *classifier, const uint32_t *pair_indices, const uint32_t *gold_classes,
                              size_t batch_size, AdamStep step);

/* Sets `probabilities` (pair_count, output_count) to those of the last `output_count` classes, so an output_count of 1
   selects the positive class of a binary task.   pair_indices: (pair_count) */
void classifier_predict_probabilities(Classifier *classifier, const uint32_t *pair_indices, size_t pair_count,
                                      float *probabilities, size_t output_count);

/* Copies all parameters into `weights`, as "weights/NAME". Use the same map throughout one training run. */
void classifier_save_weights(Classifier *classifier, ArrayMap *weights);

/* Copies all parameters from `weights`. Returns an input error if an array is missing or has another type or shape. */
[[nodiscard]] Status classifier_load_weights(Classifier *classifier, ArrayMap *weights, Error *err);

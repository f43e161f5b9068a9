/* Trains a classifier with early stopping on dev F1. */
#pragma once

#include "math/ml/classifier.h"

typedef struct TrainingLoopOptions {
    size_t batch_size, max_epochs;
    size_t patience; /* early stopping: the number of consecutive epochs without a better dev F1 */
    double learning_rate, weight_decay;
    uint64_t seed;    /* of the sampling of epochs */
    bool is_balanced; /* an epoch has equally many examples of each class, instead of every example */
} TrainingLoopOptions;

typedef struct TrainingLoopSummary {
    size_t epoch_count;
    size_t best_epoch;    /* counts from 1 */
    size_t example_count; /* summed over epochs */
} TrainingLoopSummary;

/* Returns the number of examples of each class in a balanced epoch: the size of the smallest class that `train` has.
   For a multi-class `task` it is at least a twentieth of the largest class, and smaller classes are repeated, so that
   one very rare class does not shrink the sample of all the others. */
size_t training_loop_get_examples_per_class(const ClassificationTask *task, Subset train);

/* Trains `classifier` and leaves it with the weights of the best epoch. Adds those weights, history/loss and
   history/dev_f1 to `arrays`. Sets `dev_probabilities` (dev.pair_count, output count of `task`) to the best epoch's.
   Returns a runtime error if the loss diverges. */
[[nodiscard]] Status training_loop_run(Classifier *classifier, const ClassificationTask *task, Subset train, Subset dev,
                                       TrainingLoopOptions options, ArrayMap *arrays, float *dev_probabilities,
                                       TrainingLoopSummary *summary, Error *err);

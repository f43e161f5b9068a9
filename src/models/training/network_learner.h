/* The learner `network`: one classifier over the encoders of a model's components. */
#pragma once

#include "math/ml/classifier.h"
#include "models/training/model.h"

extern const Learner network_learner;

/* Returns the expected number of examples that `job` processes over all its epochs. */
double network_learner_estimate_example_count(const Job *job);

/* Returns the resources that the hidden layer of `job` needs for an encoder with `output_dim` outputs. `is_trainable`
   is whether the gradient is propagated into the encoder. */
ResourceEstimate network_learner_estimate_branch(const Job *job, size_t output_dim, bool is_trainable);

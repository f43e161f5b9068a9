/* The trained autoencoder, which all `rae` jobs with the same text, word vectors and seed share. */
#pragma once

#include "models/training/model.h"

/* Its arrays are "encoder", "decoder", and "loss": the mean loss per sentence in each epoch. */
extern const SharedArtifact AUTOENCODER_ARTIFACT;

/* Returns the encoder's weights (2 word_dim + 1, word_dim), which borrow the shared data of `job`. */
Matrix autoencoder_artifact_get_encoder_weights(const Job *job);

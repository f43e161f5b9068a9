/* The `embed` command: the vectors of Japanese sentences under a stored autoencoder, and their principal components. */
#pragma once

#include "discosweep/predict.h"
#include "models/training/model_registry.h"

typedef struct EmbeddingOptions {
    const char *results_path;
    const DiscosweepChoice *choice; /* must select one job with the component `rae` */
    const char *sentences_path;     /* one sentence a line; "-" is standard input */
    bool includes_vectors;          /* write each vector after its principal components */
} EmbeddingOptions;

/* Writes a tab-separated table to `out`, with a row for each sentence and method (centroid, rae). `registry` has the
   built-in models. The caller checks `out` with ferror. */
[[nodiscard]] Status sentence_embedding_write_table(const EmbeddingOptions *options, const ModelRegistry *registry,
                                                    FILE *out, Error *err);

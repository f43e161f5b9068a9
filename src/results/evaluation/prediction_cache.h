/* The predicted class of each test example for each seed, with the folds pooled. Each seed is read at most once. */
#pragma once

#include "results/evaluation/model_selection.h"

typedef struct PredictionCache PredictionCache;

/* Returns an empty cache that reads from `input`, which must outlive it. */
PredictionCache *prediction_cache_new(const EvaluationInput *input);
/* Frees `cache` and its predictions. Accepts nullptr. */
void prediction_cache_free(PredictionCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PredictionCache, prediction_cache_free)

/* Sets selection->predicted_classes, which is valid until `cache` is freed. Returns STATUS_BAD_INPUT unless the stored
   predictions of each seed cover every test example exactly once. */
[[nodiscard]] Status prediction_cache_load_selection(PredictionCache *cache, ModelSelection *selection, Error *err);

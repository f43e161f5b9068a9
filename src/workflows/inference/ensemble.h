/* Selects the stored jobs that predict each relation, by dev scores only, and averages their probabilities. */
#pragma once

#include "discosweep/predict.h"
#include "math/kernels/matrix.h"
#include "workflows/inference/model_loader.h"

/* The jobs of one relation. */
typedef struct Ensemble {
    const char *relation;
    GPtrArray *jobs; /* const JobResult, borrowed from the loader's store; not empty, and each has weights */
} Ensemble;

/* Sets `*ensembles` to a new array of Ensemble pointers, one for each relation that `choice` selects, in the order of
   the sweep. Every model has the component `required_component`, unless that is nullptr. */
[[nodiscard]] Status ensembles_select(ModelLoader *loader, const DiscosweepChoice *choice,
                                      const char *required_component, GPtrArray **ensembles, Error *err);
/* Returns a description such as "word+frame, job 1f..., seed 3, dev F1 45.2". Interned. */
const char *ensemble_format_description(const Ensemble *ensemble);
/* Adds the mean probabilities of the jobs of `ensemble`, for the pairs of `context`, to `probabilities` (pair count,
   output count of the task). */
[[nodiscard]] Status ensemble_predict(const Ensemble *ensemble, ModelLoader *loader, InputContext *context,
                                      Matrix probabilities, Error *err);

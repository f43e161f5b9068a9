/* A finished job with its weights, ready to predict the pairs of an InputContext. */
#pragma once

#include "workflows/inference/model_loader.h"

/* Owns all its members. */
typedef struct LoadedModel {
    Job *job;              /* from job_new_for_prediction */
    JobSpec *spec;         /* the stored spec, with validated settings */
    ArrayMap *shared_data; /* links to that of the context, and contains the job's shared artifact */
    ArrayMap *weights;     /* weights/NAME, and with folds rows/test */
} LoadedModel;

/* Loads the finished job `result` of `loader`, and restores its components for the corpus of `context`, which
   `*loaded` borrows. Rejects weights from another revision of the model. The caller frees `*loaded`. */
[[nodiscard]] Status loaded_model_load(ModelLoader *loader, InputContext *context, const JobResult *result,
                                       LoadedModel **loaded, Error *err);
void loaded_model_free(LoadedModel *loaded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoadedModel, loaded_model_free)

/* Fills `probabilities` (pair count of loaded->job->test, output count of its task). `loader` is the one that loaded
   the model. */
[[nodiscard]] Status loaded_model_predict(const LoadedModel *loaded, const ModelLoader *loader, float *probabilities,
                                          Error *err);

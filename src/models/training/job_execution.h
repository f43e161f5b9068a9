/* Executes one job in memory: from its settings and data to its scores and arrays. */
#pragma once

#include "core/schema/job_result.h"
#include "models/training/model.h"

/* Trains job->model. Sets the training counts, train_seconds, threshold and scores of `result`, and adds the
   model-specific metrics to its spec. Adds predictions/SPLIT, history/NAME and weights/NAME to `arrays`, and with folds
   also rows/SPLIT (the index of each predicted pair in the dataset) and ids/SPLIT (its id). */
[[nodiscard]] Status job_execute(const Job *job, JobResult *result, ArrayMap *arrays, Error *err);
/* Performs only the scoring step of job_execute, for predictions/dev and predictions/test that are already in `arrays`.
   Fails if a probability is not in [0, 1]. */
[[nodiscard]] Status job_compute_scores(const Job *job, JobResult *result, ArrayMap *arrays, Error *err);

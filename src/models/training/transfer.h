/* Predicts the test pairs of the corpora under `test_on`, the targets, with a model of another corpus.

   A model with weights predicts each target after training, as it would new pairs. Any other model receives the
   targets' pairs at the end of its own test pairs. */
#pragma once

#include "core/schema/job_result.h"
#include "models/training/model.h"

/* Adds the target `dataset` and the indices of its test pairs (uint32_t) to `scope_data`, the map of a transfer scope.
 */
void transfer_export_target(const Dataset *dataset, const GArray *pair_indices, ArrayMap *scope_data);

/* Returns whether `model` predicts its targets from weights, for which its components' `restore` must be called. */
bool transfer_is_from_weights(const Model *model);

/* In the functions below, `shared_data` has every scope. */

/* Returns the dataset that `model` is trained on for `spec`: `dataset` with the targets' test pairs appended. Returns
   nullptr if that is `dataset` itself. The caller frees the result. */
Dataset *transfer_extend_dataset(const JobSpec *spec, const Model *model, const Dataset *dataset,
                                 const ArrayMap *shared_data);
/* As job_execute, and also adds predictions/test_TARGET to `arrays` for each target of `job`. */
[[nodiscard]] Status transfer_execute_job(const Job *job, const ArrayMap *shared_data, JobResult *result,
                                          ArrayMap *arrays, Error *err);
/* Adds predictions/test_TARGET to `arrays`, from the weights in `arrays` or the job's output directory in
   `results_path`.weights. `artifact_data` has the shared artifact of `spec` as "shared/ID/NAME", if `model` has one. */
[[nodiscard]] Status transfer_predict_target(const JobSpec *spec, const Model *model, const char *target,
                                             const char *results_path, const ArrayMap *shared_data,
                                             const ArrayMap *artifact_data, ArrayMap *arrays, Error *err);

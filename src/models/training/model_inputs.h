/* Calls the `prepare` or `restore` of a model's components.

   If a job's ablation changes the pairs, its components are called in a child InputContext, with a corpus that has the
   job's context. The child's arrays enter the shared data under ablation_get_array_prefix, where a Job finds them, and
   its inputs are recorded as "NAME@ABLATION". A program needs no child, since it reads job_get_pair. */
#pragma once

#include "models/training/model.h"

/* Calls each `prepare` of `model`. Also sets the context_id of `spec` with `context: sentence`, and the columns_id of a
 * program that receives extra columns. */
[[nodiscard]] Status model_prepare_inputs(const Model *model, InputContext *context, JobSpec *spec, Error *err);
/* Rejects `corpus` if `spec` has `context: sentence` and a pair has no sentences, or they exceed the limits. */
[[nodiscard]] Status model_check_sentences(const Model *model, const JobSpec *spec, const Corpus *corpus, Error *err);
/* Calls each `restore` of `model`. */
[[nodiscard]] Status model_restore_inputs(const Model *model, InputContext *context, const JobSpec *spec, Error *err);

/* The settings that restrict or extend the input of any model: arguments, context and train_fraction. */
#pragma once

#include "core/schema/job_spec.h"
#include "data/dataset/dataset.h"

typedef struct Model Model;

/* All zero is the full input. */
typedef struct Ablation {
    bool is_argument_removed[2];
    bool uses_sentences;   /* each argument is replaced by its sentence */
    double train_fraction; /* of the training documents, less than 1; 0 for all of them */
} Ablation;

/* Returns the ablation that `spec` specifies for `model`, which may be nullptr if it is not a program. */
Ablation ablation_from_spec(const JobSpec *spec, const Model *model);
/* Returns whether the setting `name` is an ablation of `model`. It is not if `model` is a program that defines a
   setting of that name. `model` may be nullptr. */
bool ablation_is_setting_of_model(const char *name, const Model *model);
/* Returns whether `field`, a setting of a job, is an ablation of `model` at the value that gives the full input. */
bool ablation_is_full_input(Field field, const Model *model);

/* Returns the settings of `ablation` that change a pair, such as "arguments=arg2,context=sentence", or "". Interned. */
const char *ablation_format_input_name(Ablation ablation);
/* Returns the prefix of the arrays in the shared data that replace the usual ones under `ablation`. Interned. */
const char *ablation_get_array_prefix(Ablation ablation);

/* Replaces the texts of `pair` by their sentences if `ablation` uses them. An argument is not replaced if its sentence
   would reveal a removed argument. */
void ablation_apply_context(Ablation ablation, Pair *pair);
/* Returns `pair` after ablation_apply_context, with "" as the text and frames of a removed argument. */
Pair ablation_apply_to_pair(Ablation ablation, Pair pair);

/* Returns a copy of `pair_splits` (pair count of `dataset`) in which the training documents outside a random sample of
   `fraction` of them have SPLIT_NONE. The sample depends only on `seed` and the documents' names, and contains that of
   any smaller fraction. A pair without a document counts as one. The caller frees the result with g_free. */
Split *ablation_sample_documents(const Dataset *dataset, const Split *pair_splits, double fraction, uint64_t seed);

/* Predicts every selected relation for new pairs: the `predict` command. */
#pragma once

#include <stdio.h>

#include "math/stats/classification_task.h"
#include "workflows/inference/ensemble.h"

/* The probabilities of one relation, and how they determine its decision. */
typedef struct PredictedRelation {
    ClassificationTask task;
    size_t first_column;
    double threshold; /* NaN for `relation: all` */
} PredictedRelation;

/* Owns all its members. */
typedef struct Predictor {
    ModelLoader *loader;
    GPtrArray *ensembles;         /* Ensemble */
    PredictedRelation *relations; /* one for each ensemble */
    /* The name of each probability of a pair: a binary relation, or a class of `relation: all`. If there are other
       relations, whose names may be the same, a class is written "all:CLASS". */
    StringList column_names;
    size_t column_count;
} Predictor;

/* Opens the results file at `path`, selects the jobs for `choice`, and logs a notice for each relation. The caller
   frees
   `*predictor`. */
[[nodiscard]] Status predictor_open(const char *path, const ModelRegistry *builtin_registry,
                                    const DiscosweepChoice *choice, Predictor **predictor, Error *err);
void predictor_free(Predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictor, predictor_free)

/* Tokenises and tags `corpus` in place, as in training, and fills `probabilities` (pair count, column_count). */
[[nodiscard]] Status predictor_predict_pairs(Predictor *predictor, Corpus *corpus, float *probabilities, Error *err);
/* Returns the relation that the column `column_index` belongs to. */
const PredictedRelation *predictor_get_relation(const Predictor *predictor, size_t column_index);
/* Returns whether the class of `column_index` is predicted for the pair with these `probabilities` (column_count). */
bool predictor_is_class_predicted(const Predictor *predictor, const float *probabilities, size_t column_index);
/* Writes `corpus` to `output` as a pair table, with a column for each of its `probabilities`, and then the column
   RELATION_decision for each relation. The caller checks `output` with ferror. */
void predictor_write_table(const Predictor *predictor, const Corpus *corpus, const float *probabilities, FILE *output);

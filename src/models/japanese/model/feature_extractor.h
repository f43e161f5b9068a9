/* The SVM features of a job's pairs: those of each component of its model, concatenated. */
#pragma once

#include "math/ml/svm.h"
#include "models/training/job.h"

typedef struct FeatureWidths {
    size_t dense_count;  /* real-valued features */
    size_t sparse_count; /* binary features */
} FeatureWidths;

/* Returns the widths for the model of `job`. Does not require its autoencoder to be trained. */
FeatureWidths feature_extractor_get_widths(const Job *job);

typedef struct FeatureExtractor FeatureExtractor;

/* Borrows `job`. The caller frees the result. */
FeatureExtractor *feature_extractor_new(const Job *job);
void feature_extractor_free(FeatureExtractor *extractor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FeatureExtractor, feature_extractor_free)

/* Returns one row of features for each pair of `subset`. The caller frees the result. */
FeatureMatrix *feature_extractor_extract(FeatureExtractor *extractor, const Subset *subset);
/* Sets `centroid` and `root_vector`, each (word_dim), to the mean word embedding and to the autoencoder's vector of the
   first argument of pair `pair_index`. The job's model must include `rae`. */
void feature_extractor_embed_first_argument(FeatureExtractor *extractor, size_t pair_index, float *centroid,
                                            float *root_vector);

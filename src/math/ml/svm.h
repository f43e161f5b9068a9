/* A one-versus-rest linear SVM over standardised dense features and sparse binary features. */
#pragma once

#include "core/base/array_map.h"
#include "math/kernels/matrix.h"
#include "math/ml/subset.h"

/* The features of a sequence of examples. The sparse ones are in compressed sparse row form. */
typedef struct FeatureMatrix {
    Matrix dense; /* (example count, dense feature count) */
    size_t sparse_feature_count;
    GArray *sparse_indices; /* uint32_t: the sparse features that are 1, example by example, without duplicates */
    GArray *sparse_ends;    /* size_t: for each example, the end of its range in sparse_indices */
} FeatureMatrix;

/* Returns a matrix with zero dense features and empty sparse arrays, for the caller to fill and to free. */
FeatureMatrix *feature_matrix_new(size_t example_count, size_t dense_feature_count, size_t sparse_feature_count);
void feature_matrix_free(FeatureMatrix *features);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FeatureMatrix, feature_matrix_free)

/* Borrows everything that it points to. */
typedef struct SvmTrainingInput {
    const ClassificationTask *task;
    const FeatureMatrix *train_features, *dev_features;
    const Label *train_labels, *dev_labels;
    double cost; /* C; 0 selects it by dev F1 */
} SvmTrainingInput;

/* Trains an SVM and adds to `arrays`:
   - weights/mean, weights/scale: (dense feature count), for standardisation;
   - weights/svm: (output count, dense feature count + sparse feature count + 1);
   - weights/sharpness: (1), the inverse softmax temperature, fitted on dev;
   - history/cost, history/dev_f1: one element per evaluated cost.
   Sets *best_cost_index to the index of the selected cost in the history. */
[[nodiscard]] Status svm_train_weights(SvmTrainingInput input, ArrayMap *arrays, size_t *best_cost_index, Error *err);

/* Sets `probabilities` (example count, output count of `task`) to the softmax of the scaled margins. Returns an input
   error if an array that svm_train_weights adds to `arrays` is missing or has another type or shape. */
[[nodiscard]] Status svm_predict_probabilities(const ClassificationTask *task, ArrayMap *arrays,
                                               const FeatureMatrix *features, float *probabilities, Error *err);

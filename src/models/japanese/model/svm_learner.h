/* The learner of the Japanese models: a linear SVM over the features of feature_extractor.h. */
#pragma once

#include "models/training/model.h"

extern const Learner SVM_LEARNER;

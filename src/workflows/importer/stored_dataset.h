/* The datasets of a results file, rebuilt from its examples and its finished jobs. */
#pragma once

#include <stdio.h>

#include "data/dataset/dataset.h"
#include "results/store/result_store.h"

/* Sets `*dataset` to the training corpus `corpus` of the plan, with its folds. It borrows from `store`, and the caller
   frees it. Rejects a shard, and results in which some fold has no finished job. */
[[nodiscard]] Status stored_dataset_load(ResultStore *store, const char *corpus, Dataset **dataset, Error *err);

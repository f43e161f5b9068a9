/* The test groups of the corpora under `test_on`. Their systems have the jobs, and so the dev scores and thresholds, of
   the training corpus. */
#pragma once

#include "results/evaluation/run_index.h"

/* Inserts after each TestGroup of `groups`, whose runs are complete, one group for each of its targets. */
void transfer_groups_insert_all(const EvaluationInput *input, GPtrArray *groups);

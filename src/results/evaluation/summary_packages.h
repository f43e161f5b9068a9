/* The summary table of the package versions that programs used. */
#pragma once

#include "results/evaluation/evaluation_input.h"

/* Adds the table packages to `tables`: a row for each model, package and version among the planned jobs of `input`. */
void summary_packages_add_table(ArrayMap *tables, const EvaluationInput *input);

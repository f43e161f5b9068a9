/* Selects the best system and the best job on dev. No function here reads a test score. */
#pragma once

#include "results/evaluation/model_selection.h"

/* The jobs of a ModelSelection whose dev scores represent it. */
typedef enum SelectionScope : uint8_t {
    SELECTION_COMPLETE_SEEDS, /* only the seeds that finished in every fold, since a test score pools the folds */
    SELECTION_FINISHED_JOBS,  /* every finished job, since each one can predict */
} SelectionScope;

/* Returns the mean of test_group_get_dev_score over the jobs of `selection` in `scope`, or NaN if there are none. */
double selection_compute_dev_score(const ModelSelection *selection, SelectionScope scope);

/* Returns the first element of `selections` (ModelSelection) in `group` that has the highest mean dev score over
   `scope`, or nullptr if none has a job in that scope. */
const ModelSelection *selection_find_best_system(const GPtrArray *selections, const TestGroup *group,
                                                 SelectionScope scope);

/* Selects the best system of each relation, considering only `plan`: borrowed PlanEntry pointers, a subset of
   input->plan in the same order. Returns a new array that has, for each relation with a finished job, a non-empty
   GPtrArray of borrowed JobResult: the finished jobs of that system's selected configuration, by fold and then seed. */
GPtrArray *selection_list_best_system_jobs(const EvaluationInput *input, const GPtrArray *plan);

/* Returns the first element of `jobs` (JobResult) with the highest dev F1, or nullptr if `jobs` is empty. */
const JobResult *selection_find_best_job(const GPtrArray *jobs);

/* Returns the mean dev F1 of `jobs` (JobResult), or NaN if it is empty. */
double selection_compute_mean_dev_f1(const GPtrArray *jobs);

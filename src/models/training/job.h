/* One job as a model sees it: its settings, its data, and the pairs to train and evaluate on. */
#pragma once

#include "core/schema/job_spec.h"
#include "data/dataset/dataset.h"
#include "math/ml/subset.h"
#include "models/training/ablation.h"

/* The value of `relation` that selects multi-class classification over the dataset's classes. */
constexpr char RELATION_ALL[] = "all";

typedef struct Job {
    const JobSpec *spec;
    const Model *model; /* may be nullptr for a job that is only scored */
    const Dataset *dataset;
    const ArrayMap *shared_data; /* see InputContext.shared_data; includes the model's shared artifact */
    size_t pair_count;           /* of the dataset */
    const Split *pair_splits;    /* (pair_count), in this job's fold; nullptr when predicting */
    ClassificationTask task;     /* its class_names are an interned StringList */
    Subset train, dev, test;     /* dev and test may contain pairs that have none of the task's classes */
    /* For core/schema/job_paths.h; the caller of job_new sets them. The id is that of the job or the shared artifact.
     */
    const char *results_path, *task_id;
    Ablation ablation;      /* `pair_splits`, `train` and `shared_data` already reflect it */
    ArrayMap *owned_arrays; /* `shared_data` if it differs from the caller's, or nullptr */
    Split *owned_splits;    /* likewise, `pair_splits` */
} Job;

/* Returns a job for training or scoring, which borrows all four arguments. If the relation of `spec` is "", as it is
   for a shared artifact that does not depend on it, the subsets are empty. */
Job *job_new(const JobSpec *spec, const Model *model, const Dataset *dataset, const ArrayMap *shared_data);
/* Returns a job for predicting, whose `test` subset contains every pair of `dataset`, without labels. */
Job *job_new_for_prediction(const JobSpec *spec, const Model *model, const Dataset *dataset,
                            const ArrayMap *shared_data);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* Adds `arrays`, the shared artifact `id`, to the shared data of `job`, which takes ownership of them. */
void job_add_artifact(Job *job, ContentId id, ArrayMap *arrays);

/* Returns the pair at `pair_index` as the model of `job` may see it: unlabelled, and with the job's ablation. Requires
   dataset_store_pair_texts. */
Pair job_get_pair(const Job *job, size_t pair_index);
/* Returns the subset of `job` for `split`, which is not SPLIT_NONE. */
Subset job_get_subset(const Job *job, Split split);

/* These return the model setting `name` of `job`. They abort if it is absent; model_registry_validate_settings checks a
   job that was read from a file. The seed and the folds are members of job->spec. */
size_t job_get_size_setting(const Job *job, const char *name);
double job_get_double_setting(const Job *job, const char *name);
bool job_get_bool_setting(const Job *job, const char *name);

/* Returns the array "shared/ID/NAME", where ID is the KIND_id of `job` for `kind`. Aborts if it is absent. */
const Array *job_get_shared_array(const Job *job, const char *kind, const char *name);

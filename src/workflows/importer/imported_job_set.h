/* The jobs of one import, which are created as the rows of the prediction tables specify them, and then scored. */
#pragma once

#include "core/schema/job_result.h"
#include "models/external/external_predictions.h"
#include "models/training/model_registry.h"

/* The fields that specify which job a row belongs to. */
typedef enum JobKey : uint8_t { JOB_KEY_SYSTEM, JOB_KEY_RELATION, JOB_KEY_SEED, JOB_KEY_FOLD, JOB_KEY_COUNT } JobKey;

typedef struct ImportedJob {
    JobResult *result; /* imported_job_set_compute_scores sets its ids and scores */
    ArrayMap *arrays;  /* as job_execute would produce them */
    Job job;           /* shares its subsets with the other jobs of the same relation and fold */
    ExternalPredictions predictions;
    const char *source_name; /* the last table that had rows for it; interned */
} ImportedJob;

/* Sets the id and configuration id of the imported job `spec`, whose predictions are in `arrays`. */
void imported_job_assign_ids(JobSpec *spec, const ArrayMap *arrays);

typedef struct ImportedJobSet ImportedJobSet;

/* Returns an empty set, which borrows all arguments. Its jobs use the corpus and folds of `plan` (PlanEntry), which is
   not empty. New systems are declared in `registry`. */
ImportedJobSet *imported_job_set_new(ModelRegistry *registry, const Dataset *dataset, const GPtrArray *plan);
void imported_job_set_free(ImportedJobSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportedJobSet, imported_job_set_free)

/* Parses `key_fields` and sets *job to the job that they specify, adding it if it is new. `set` owns the job. The
   caller prefixes the location to an error message. */
[[nodiscard]] Status imported_job_set_resolve_job(ImportedJobSet *set, const char *const key_fields[JOB_KEY_COUNT],
                                                  ImportedJob **job, Error *err);
/* Checks that every job has all its rows and folds, and computes its scores and its id, which depends on its
   predictions. */
[[nodiscard]] Status imported_job_set_compute_scores(ImportedJobSet *set, Error *err);
/* Returns the ImportedJob pointers, in order of first occurrence. */
const GPtrArray *imported_job_set_get_jobs(const ImportedJobSet *set);

/* The policy that decides which jobs of a plan to run, as results arrive.

   A selector schedules a job by setting its state to JOB_SCHEDULED and appending its PlannedJob pointer to
   `scheduled_jobs`. It never schedules a job that is JOB_DONE or in another shard, and it never sees a test
   score or a difference between test scores. */
#pragma once

#include "engine/plan/plan.h"

/* The jobs that a selector has not scheduled yet, but may schedule later. */
typedef struct RemainingJobs {
    size_t job_count;          /* an upper bound; 0 if every decision has been made */
    size_t optional_job_count; /* those of job_count that are in later rounds of `seed: auto` */
    double estimated_seconds;
} RemainingJobs;

/* All that a selector learns about the test set. */
typedef struct VarianceSource {
    /* Appends to `variances` a ComparisonVariance for each comparison on the test examples of `spec`, from the finished
       jobs of the plan that are not deferred. */
    Status (*append_variances)(void *context, const JobSpec *spec, GArray *variances, Error *err);
    void *context;
} VarianceSource;

typedef struct JobSelector JobSelector;
struct JobSelector {
    /* Schedules the first jobs. Call it once, after setting the state and dev_f1 of the jobs that are already done. */
    Status (*select_initial_jobs)(JobSelector *selector, GPtrArray *scheduled_jobs, Error *err);
    /* Call it when the scheduled `job` has become JOB_DONE or JOB_FAILED. It may schedule more jobs. */
    Status (*on_job_finished)(JobSelector *selector, const PlannedJob *job, GPtrArray *scheduled_jobs, Error *err);
    RemainingJobs (*count_remaining_jobs)(const JobSelector *selector);
    void (*free)(JobSelector *selector);
};

/* Returns the selector that `config` specifies for `plan`, which it borrows. The caller frees it. */
JobSelector *job_selector_new(Plan *plan, const SweepConfig *config, VarianceSource variance_source);
void job_selector_free(JobSelector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobSelector, job_selector_free)

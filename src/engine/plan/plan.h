/* Every job of a sweep. The id of a job depends only on its settings, the content of its inputs and the revisions of
   its model. */
#pragma once

#include "engine/config/sweep_config.h"

/* One combination of setting values, which is run for every fold and seed. */
typedef struct Configuration {
    JobSpec *spec; /* its settings and the KIND_id of its inputs; the id, seed and fold index are unset */
    const Model *model;
    ResourceEstimate estimate; /* of one job */
} Configuration;

typedef enum JobState : uint8_t { JOB_WAITING, JOB_SCHEDULED, JOB_DONE, JOB_FAILED } JobState;

/* It has no test score, so that no JobSelector can depend on one. */
typedef struct PlannedJob {
    JobId id;
    JobId original_id;          /* as in JobSpec */
    ContentId configuration_id; /* equal for all seeds of one configuration and fold */
    ContentId artifact_id;      /* empty if the model has no shared artifact */
    JobState state;
    bool is_dropped;  /* racing eliminated its configuration */
    bool is_deferred; /* it is in a round of `seed: auto` that has not started, and so is not part of the sweep */
    bool is_in_other_shard;
    bool is_finished_in_base; /* the base file of a shard has its result or its failure */
    uint32_t fold_index;
    int64_t seed;
    double dev_f1; /* valid in the state JOB_DONE */
    const Configuration *configuration;
} PlannedJob;

typedef struct Plan {
    GPtrArray *configurations; /* Configuration */
    PlannedJob *jobs;          /* (configurations, folds, seed_count), with the seeds in ascending order */
    size_t job_count, seed_count;
    size_t initial_seed_count; /* the seeds that are not deferred at the start: all, except with `seed: auto` */
    bool is_sharded;
} Plan;

/* Lists the jobs of `config` on context->dataset, and calls `prepare` for each component of each configuration.
   Requires grid_check_size and relations_resolve_axis. The caller frees `*plan`. */
[[nodiscard]] Status plan_create(const SweepConfig *config, InputContext *context, Plan **plan, Error *err);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Returns the complete spec of `job`, including the id of its shared artifact. The caller frees it. */
JobSpec *planned_job_create_spec(const PlannedJob *job);
/* Returns a new array of PlanEntry with every job of `plan` that is not deferred, for the table /plan. */
GPtrArray *plan_create_entries(const Plan *plan);

/* Sets is_in_other_shard for every job that is not in `shard`. Each shard gets about the same estimated time at every
   seed, and the jobs of one shared artifact stay in one shard. The assignment depends only on the sweep, not on which
   jobs have finished. */
void plan_select_shard(Plan *plan, Shard shard);

/* For a JobSelector: if `job` is JOB_WAITING, not deferred and in this shard, makes it JOB_SCHEDULED, appends it to
   `scheduled_jobs` and returns true. */
bool planned_job_schedule(PlannedJob *job, GPtrArray *scheduled_jobs);

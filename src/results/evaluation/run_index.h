/* The plan indexed by test group, system, configuration and seed. */
#pragma once

#include "core/base/seed_set.h"
#include "results/evaluation/test_group.h"

/* The seeds of one configuration in one fold. */
typedef struct ConfigurationRuns {
    const JobSpec *spec; /* of the first planned seed */
    bool is_dropped;     /* racing eliminated the configuration */
    SeedSet *planned_seeds;
    GArray *finished_runs; /* SeedRun, by ascending seed */
} ConfigurationRuns;

typedef struct SeedRun {
    int64_t seed;
    const JobResult *job;
} SeedRun;

/* A model at one value of each `by` setting: the unit that is scored and compared. */
typedef struct System {
    const TestGroup *group;
    const char *model_name;
    const char *name;          /* "word", or "word:word_dim=50"; interned */
    StringList axis_names;     /* the model's settings that vary in the sweep */
    Row *fixed_settings;       /* the values of the axes that `by` lists, and of the ablations */
    StringList ablation_names; /* those of `fixed_settings` that are ablations with less than the full input */
    GPtrArray *configurations; /* ConfigurationRuns, in the plan's order */
    bool is_deterministic;     /* as in PlannedModel, unless each seed has its own training sample */
} System;

typedef struct FailedRun {
    const System *system;
    const JobSpec *spec;
    const char *reason;
} FailedRun;

typedef struct RunIndex {
    GPtrArray *groups;     /* TestGroup, in the plan's order */
    GPtrArray *systems;    /* System, by group and then in the plan's order */
    GArray *failed_runs;   /* FailedRun, in the plan's order */
    size_t finished_count; /* of planned jobs */
    size_t pending_count;  /* planned jobs that have not finished, failed or been dropped */
} RunIndex;

/* Indexes `plan` (PlanEntry), which is input->plan or a subset of it. The result borrows from `input`; the caller frees
   it. */
RunIndex *run_index_new(const EvaluationInput *input, const GPtrArray *plan);
/* Frees `index` with its groups and systems. Accepts nullptr. */
void run_index_free(RunIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunIndex, run_index_free)

/* Returns the values of the axes of `system` in `spec`, as in "frame_dim=50,rate=0.01". Interned. */
const char *system_format_axis_values(const System *system, const JobSpec *spec);

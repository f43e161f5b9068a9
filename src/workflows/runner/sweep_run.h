/* The coordinator's state for one run of a sweep. */
#pragma once

#include "discosweep/run.h"
#include "engine/plan/job_selector.h"
#include "engine/plan/prepared_sweep.h"
#include "engine/scheduler/scheduler.h"
#include "results/store/result_store.h"

typedef struct SweepRun {
    /* Borrowed. The caller sets these, and zeroes the other members. */
    const DiscosweepRun *options;
    ModelRegistry *registry; /* the sweep's declarations are added to it */
    Scheduler *scheduler;

    /* Owned. */
    ResultStore *store;      /* locked, unless this is a dry run */
    ResultStore *base_store; /* nullptr without --base */
    PreparedSweep *sweep;
    JobSelector *selector;
    GPtrArray *scheduled_jobs; /* PlannedJob pointers: scheduled by the selector, and not yet passed to the scheduler */
    bool is_sweep_changed;     /* the plan or the test options differ from those that the store had */
} SweepRun;

/* Opens the stores, reads and validates the sweep and its inputs, records them in the store in memory, and selects the
   first jobs. Changes no file. Call sweep_run_clear afterwards, also after an error. */
[[nodiscard]] Status sweep_run_open(SweepRun *run, Error *err);
void sweep_run_clear(SweepRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SweepRun, sweep_run_clear)

/* Returns the store or the base store, whichever has the shared artifact `id`; nullptr if it must be trained. */
ResultStore *sweep_run_find_artifact_store(const SweepRun *run, ContentId id);
/* Returns the jobs that the selector may still schedule. */
RemainingJobs sweep_run_count_unscheduled_jobs(const SweepRun *run);
/* Copies the current state of the plan, which the selector changes, to the store's SweepRecord in memory. */
void sweep_run_record_plan(SweepRun *run);

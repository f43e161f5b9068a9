/* The progress of a run: a bar on a terminal, or an occasional notice for a batch log. */
#pragma once

#include "engine/plan/job_selector.h"

typedef struct Progress {
    bool uses_bar, is_bar_visible;
    double start_time;          /* from clock_get_seconds */
    double next_notice_seconds; /* since start_time */
    size_t done_count, failed_count;
    size_t pending_count; /* the jobs that are queued or running */
    /* Sums of the jobs' estimated seconds. The remaining time is the elapsed time scaled by their ratio. */
    double done_cost, pending_cost;
} Progress;

/* Returns a Progress that starts now, with no jobs. */
Progress progress_start(bool uses_bar);
/* Redraws the bar, or logs a notice if one is due. `unscheduled_jobs` are those that the selector may still schedule.
 */
void progress_update_display(Progress *progress, RemainingJobs unscheduled_jobs);
/* Erases the bar. Call it before printing anything else. */
void progress_erase_bar(Progress *progress);
/* Returns the estimated seconds until the run ends, or NaN before the first job is done. */
double progress_estimate_remaining_seconds(const Progress *progress, RemainingJobs unscheduled_jobs);

#include "engine/plan/selectors.h"

typedef struct GridSelector {
    JobSelector base;
    Plan *plan;
} GridSelector;

static Status select_initial_jobs(JobSelector *selector, GPtrArray *scheduled_jobs, Error *)
{
    const Plan *plan = ((GridSelector *)selector)->plan;
    for (size_t i = 0; i < plan->job_count; i++)
        planned_job_schedule(&plan->jobs[i], scheduled_jobs);
    return STATUS_OK;
}

static Status on_job_finished(JobSelector *, const PlannedJob *, GPtrArray *, Error *)
{
    return STATUS_OK;
}

static RemainingJobs count_remaining_jobs(const JobSelector *)
{
    return (RemainingJobs){};
}

static void free_selector(JobSelector *selector)
{
    g_free(selector);
}

JobSelector *grid_selector_new(Plan *plan)
{
    GridSelector *grid = g_new(GridSelector, 1);
    *grid = (GridSelector){{select_initial_jobs, on_job_finished, count_remaining_jobs, free_selector}, plan};
    return &grid->base;
}

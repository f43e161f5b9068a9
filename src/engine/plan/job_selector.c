#include "engine/plan/job_selector.h"

#include "engine/plan/selectors.h"

JobSelector *job_selector_new(Plan *plan, const SweepConfig *config, VarianceSource variance_source)
{
    JobSelector *selector =
        config->metadata->is_racing ? racing_selector_new(plan, config->metadata->group_by) : grid_selector_new(plan);
    return plan->initial_seed_count < plan->seed_count ? seed_selector_new(plan, selector, variance_source) : selector;
}

void job_selector_free(JobSelector *selector)
{
    if (selector)
        selector->free(selector);
}

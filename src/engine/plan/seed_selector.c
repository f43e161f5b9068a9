#include "core/schema/corpus_description.h"
#include "engine/plan/selectors.h"
#include "math/stats/seed_rule.h"

/* The jobs that are tested on the same examples, and so get the same seeds. */
typedef struct SeedGroup {
    GPtrArray *first_jobs; /* for each configuration and fold, the first of its Plan.seed_count PlannedJob */
    size_t seed_count;     /* of all rounds up to the current one */
    size_t unfinished_job_count;
    bool is_stopped; /* the current round is the last */
} SeedGroup;

typedef struct SeedSelector {
    JobSelector base;
    Plan *plan;
    JobSelector *first_round_selector;
    VarianceSource variance_source;
    GPtrArray *groups;                  /* SeedGroup */
    SeedGroup **group_by_configuration; /* indexed by job index / Plan.seed_count */
} SeedSelector;

static SeedGroup *get_group(const SeedSelector *selector, const PlannedJob *job)
{
    return selector->group_by_configuration[(size_t)(job - selector->plan->jobs) / selector->plan->seed_count];
}

/* Adds the elements of `scheduled_jobs` from `first_index` on to the unfinished jobs of their groups. */
static void register_scheduled_jobs(const SeedSelector *selector, const GPtrArray *scheduled_jobs, size_t first_index)
{
    for (size_t i = first_index; i < scheduled_jobs->len; i++)
        get_group(selector, scheduled_jobs->pdata[i])->unfinished_job_count++;
}

/* All shards must reach the same decision, so they use only the results that they all have: those of the base. */
static bool is_round_finished(const Plan *plan, const SeedGroup *group)
{
    if (!plan->is_sharded)
        return !group->unfinished_job_count;
    for (size_t i = 0; i < group->first_jobs->len; i++) {
        const PlannedJob *jobs = group->first_jobs->pdata[i];
        for (size_t seed_index = 0; seed_index < group->seed_count; seed_index++)
            if (!jobs[seed_index].is_finished_in_base)
                return false;
    }
    return true;
}

static void schedule_next_round(const Plan *plan, SeedGroup *group, GPtrArray *scheduled_jobs)
{
    size_t seed_count = MIN(group->seed_count + SEEDS_PER_ROUND, plan->seed_count);
    for (size_t i = 0; i < group->first_jobs->len; i++) {
        PlannedJob *jobs = group->first_jobs->pdata[i];
        for (size_t seed_index = group->seed_count; !jobs->is_dropped && seed_index < seed_count; seed_index++) {
            jobs[seed_index].is_deferred = false;
            group->unfinished_job_count += planned_job_schedule(&jobs[seed_index], scheduled_jobs);
        }
    }
    group->seed_count = seed_count;
    group->is_stopped = seed_count == plan->seed_count;
}

/* Starts rounds until one is unfinished or the rule stops. A resumed sweep thus repeats every earlier decision. */
static Status advance_rounds(const SeedSelector *selector, SeedGroup *group, GPtrArray *scheduled_jobs, Error *err)
{
    const JobSpec *spec = ((const PlannedJob *)group->first_jobs->pdata[0])->configuration->spec;
    VarianceSource source = selector->variance_source;
    while (!group->is_stopped && is_round_finished(selector->plan, group)) {
        g_autoptr(GArray) variances = g_array_new(false, false, sizeof(ComparisonVariance));
        TRY(source.append_variances(source.context, spec, variances, err));
        if (seed_rule_requires_more_seeds((const ComparisonVariance *)variances->data, variances->len))
            schedule_next_round(selector->plan, group, scheduled_jobs);
        else
            group->is_stopped = true;
    }
    return STATUS_OK;
}

static Status select_initial_jobs(JobSelector *base, GPtrArray *scheduled_jobs, Error *err)
{
    const SeedSelector *selector = (SeedSelector *)base;
    size_t first_index = scheduled_jobs->len;
    TRY(selector->first_round_selector->select_initial_jobs(selector->first_round_selector, scheduled_jobs, err));
    register_scheduled_jobs(selector, scheduled_jobs, first_index);
    for (size_t i = 0; i < selector->groups->len; i++)
        TRY(advance_rounds(selector, selector->groups->pdata[i], scheduled_jobs, err));
    return STATUS_OK;
}

static Status on_job_finished(JobSelector *base, const PlannedJob *job, GPtrArray *scheduled_jobs, Error *err)
{
    const SeedSelector *selector = (SeedSelector *)base;
    SeedGroup *group = get_group(selector, job);
    group->unfinished_job_count--;
    if (selector->plan->is_sharded)
        return STATUS_OK;
    if (group->seed_count == selector->plan->initial_seed_count) {
        size_t first_index = scheduled_jobs->len;
        TRY(selector->first_round_selector->on_job_finished(selector->first_round_selector, job, scheduled_jobs, err));
        register_scheduled_jobs(selector, scheduled_jobs, first_index);
    }
    return advance_rounds(selector, group, scheduled_jobs, err);
}

static RemainingJobs count_remaining_jobs(const JobSelector *base)
{
    const SeedSelector *selector = (const SeedSelector *)base;
    const Plan *plan = selector->plan;
    RemainingJobs remaining = selector->first_round_selector->count_remaining_jobs(selector->first_round_selector);
    for (size_t i = 0; !plan->is_sharded && i < selector->groups->len; i++) {
        const SeedGroup *group = selector->groups->pdata[i];
        for (size_t j = 0; !group->is_stopped && j < group->first_jobs->len; j++) {
            const PlannedJob *jobs = group->first_jobs->pdata[j];
            size_t job_count = jobs->is_dropped ? 0 : plan->seed_count - group->seed_count;
            remaining.job_count += job_count;
            remaining.optional_job_count += job_count;
            remaining.estimated_seconds += (double)job_count * jobs->configuration->estimate.seconds;
        }
    }
    return remaining;
}

static void free_group(void *pointer)
{
    SeedGroup *group = pointer;
    g_ptr_array_unref(group->first_jobs);
    g_free(group);
}

static void free_selector(JobSelector *base)
{
    SeedSelector *selector = (SeedSelector *)base;
    selector->first_round_selector->free(selector->first_round_selector);
    g_ptr_array_unref(selector->groups);
    g_free(selector->group_by_configuration);
    g_free(selector);
}

/* Returns a string that is equal for the jobs of one group. The caller frees it. */
static char *format_group_key(const JobSpec *spec)
{
    return g_strjoin("\n", job_spec_get_corpus(spec), spec->relation, nullptr);
}

JobSelector *seed_selector_new(Plan *plan, JobSelector *first_round_selector, VarianceSource variance_source)
{
    size_t configuration_count = plan->job_count / plan->seed_count;
    SeedSelector *selector = g_new(SeedSelector, 1);
    *selector = (SeedSelector){.base = {select_initial_jobs, on_job_finished, count_remaining_jobs, free_selector},
                               .plan = plan,
                               .first_round_selector = first_round_selector,
                               .variance_source = variance_source,
                               .groups = g_ptr_array_new_with_free_func(free_group),
                               .group_by_configuration = g_new(SeedGroup *, configuration_count)};
    g_autoptr(GHashTable) group_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < configuration_count; i++) {
        PlannedJob *first_job = plan->jobs + i * plan->seed_count;
        g_autofree char *key = format_group_key(first_job->configuration->spec);
        SeedGroup *group = g_hash_table_lookup(group_by_key, key);
        if (!group) {
            group = g_new(SeedGroup, 1);
            *group = (SeedGroup){.first_jobs = g_ptr_array_new(), .seed_count = plan->initial_seed_count};
            g_ptr_array_add(selector->groups, group);
            g_hash_table_insert(group_by_key, g_steal_pointer(&key), group);
        }
        g_ptr_array_add(group->first_jobs, first_job);
        selector->group_by_configuration[i] = group;
    }
    return &selector->base;
}

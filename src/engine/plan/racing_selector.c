#include <math.h>
#include <string.h>

#include "core/schema/corpus_description.h"
#include "engine/plan/selectors.h"

/* One configuration in one fold. */
typedef struct RacingCandidate {
    PlannedJob *jobs;  /* (Plan.seed_count) */
    double dev_f1_sum; /* over the seeds of the last round; -infinity if one of those jobs failed */
} RacingCandidate;

/* The candidates that compete with each other. */
typedef struct RacingGroup {
    GArray *active_candidates; /* RacingCandidate: those that have not been dropped */
    size_t initial_candidate_count;
    size_t round_seed_count; /* the current round runs this many seeds of each active candidate */
    size_t unfinished_job_count;
} RacingGroup;

typedef struct RacingSelector {
    JobSelector base;
    Plan *plan;
    GPtrArray *groups;                /* RacingGroup */
    RacingGroup **group_by_candidate; /* indexed by job index / Plan.seed_count */
} RacingSelector;

/* Returns the seed count of the round after one with `seed_count`: twice as many, or all seeds if a further doubling
   would exceed them. */
static size_t get_next_seed_count(const Plan *plan, size_t seed_count)
{
    return 4 * seed_count <= plan->initial_seed_count ? 2 * seed_count : plan->initial_seed_count;
}

/* Returns how many of `active_count` candidates continue to a round with `seed_count` seeds. Every round but the last
   then costs less than half of the first. */
static size_t count_survivors(const RacingGroup *group, size_t active_count, size_t seed_count)
{
    return MIN(active_count, MAX(2, 9 * group->initial_candidate_count / (10 * seed_count)));
}

/* In descending order, with ties broken by id. */
static int compare_by_dev_f1(const void *a, const void *b)
{
    const RacingCandidate *candidate_a = a, *candidate_b = b;
    if (candidate_a->dev_f1_sum != candidate_b->dev_f1_sum)
        return candidate_a->dev_f1_sum > candidate_b->dev_f1_sum ? -1 : 1;
    return strcmp(candidate_a->jobs->configuration_id.text, candidate_b->jobs->configuration_id.text);
}

static RacingCandidate *get_candidate(const RacingGroup *group, size_t index)
{
    return &g_array_index(group->active_candidates, RacingCandidate, index);
}

/* Drops all but the `survivor_count` best candidates of the round that has finished. */
static void drop_candidates(const Plan *plan, RacingGroup *group, size_t survivor_count)
{
    for (size_t i = 0; i < group->active_candidates->len; i++) {
        RacingCandidate *candidate = get_candidate(group, i);
        candidate->dev_f1_sum = 0;
        for (const PlannedJob *job = candidate->jobs; job < candidate->jobs + group->round_seed_count; job++)
            candidate->dev_f1_sum += job->state == JOB_DONE ? job->dev_f1 : -INFINITY;
    }
    g_array_sort(group->active_candidates, compare_by_dev_f1);
    for (size_t i = survivor_count; i < group->active_candidates->len; i++)
        for (size_t seed_index = 0; seed_index < plan->initial_seed_count; seed_index++)
            get_candidate(group, i)->jobs[seed_index].is_dropped = true;
    g_array_set_size(group->active_candidates, (guint)survivor_count);
}

static void schedule_round(RacingGroup *group, GPtrArray *scheduled_jobs)
{
    for (size_t i = 0; i < group->active_candidates->len; i++)
        for (size_t seed_index = 0; seed_index < group->round_seed_count; seed_index++)
            group->unfinished_job_count +=
                planned_job_schedule(&get_candidate(group, i)->jobs[seed_index], scheduled_jobs);
}

/* Starts rounds until one has a job to run. In a resumed sweep, all jobs of a round may already be done. */
static void advance_rounds(const Plan *plan, RacingGroup *group, GPtrArray *scheduled_jobs)
{
    while (!group->unfinished_job_count && group->round_seed_count < plan->initial_seed_count) {
        size_t seed_count = get_next_seed_count(plan, group->round_seed_count);
        drop_candidates(plan, group, count_survivors(group, group->active_candidates->len, seed_count));
        group->round_seed_count = seed_count;
        schedule_round(group, scheduled_jobs);
    }
}

static Status select_initial_jobs(JobSelector *selector, GPtrArray *scheduled_jobs, Error *)
{
    const RacingSelector *racing = (RacingSelector *)selector;
    for (size_t i = 0; i < racing->groups->len; i++) {
        schedule_round(racing->groups->pdata[i], scheduled_jobs);
        advance_rounds(racing->plan, racing->groups->pdata[i], scheduled_jobs);
    }
    return STATUS_OK;
}

static Status on_job_finished(JobSelector *selector, const PlannedJob *job, GPtrArray *scheduled_jobs, Error *)
{
    const RacingSelector *racing = (RacingSelector *)selector;
    RacingGroup *group = racing->group_by_candidate[(size_t)(job - racing->plan->jobs) / racing->plan->seed_count];
    group->unfinished_job_count--;
    advance_rounds(racing->plan, group, scheduled_jobs);
    return STATUS_OK;
}

static RemainingJobs count_remaining_jobs(const JobSelector *selector)
{
    const RacingSelector *racing = (const RacingSelector *)selector;
    RemainingJobs remaining = {};
    for (size_t i = 0; i < racing->groups->len; i++) {
        const RacingGroup *group = racing->groups->pdata[i];
        double job_seconds = get_candidate(group, 0)->jobs->configuration->estimate.seconds;
        size_t active_count = group->active_candidates->len;
        for (size_t seed_count = group->round_seed_count; seed_count < racing->plan->initial_seed_count;) {
            size_t next_seed_count = get_next_seed_count(racing->plan, seed_count);
            active_count = count_survivors(group, active_count, next_seed_count);
            size_t job_count = active_count * (next_seed_count - seed_count);
            remaining.job_count += job_count;
            remaining.estimated_seconds += (double)job_count * job_seconds;
            seed_count = next_seed_count;
        }
    }
    return remaining;
}

static void free_group(void *pointer)
{
    RacingGroup *group = pointer;
    g_array_unref(group->active_candidates);
    g_free(group);
}

static void free_selector(JobSelector *selector)
{
    RacingSelector *racing = (RacingSelector *)selector;
    g_ptr_array_unref(racing->groups);
    g_free(racing->group_by_candidate);
    g_free(racing);
}

/* Returns a string that is equal for the jobs of one group. The caller frees it. */
static char *format_group_key(const PlannedJob *job, StringList group_by)
{
    const JobSpec *spec = job->configuration->spec;
    GString *key = g_string_new(nullptr);
    g_string_printf(key, "%s\n%u\n%s\n%s", job_spec_get_corpus(spec), job->fold_index, spec->relation, spec->model);
    for (; group_by && *group_by; group_by++)
        value_append_text(g_string_append_c(key, '\n'), job_spec_get_setting(spec, *group_by));
    return g_string_free(key, false);
}

JobSelector *racing_selector_new(Plan *plan, StringList group_by)
{
    size_t candidate_count = plan->job_count / plan->seed_count;
    RacingSelector *racing = g_new(RacingSelector, 1);
    *racing = (RacingSelector){.base = {select_initial_jobs, on_job_finished, count_remaining_jobs, free_selector},
                               .plan = plan,
                               .groups = g_ptr_array_new_with_free_func(free_group),
                               .group_by_candidate = g_new(RacingGroup *, candidate_count)};
    g_autoptr(GHashTable) group_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < candidate_count; i++) {
        RacingCandidate candidate = {.jobs = plan->jobs + i * plan->seed_count};
        g_autofree char *key = format_group_key(candidate.jobs, group_by);
        RacingGroup *group = g_hash_table_lookup(group_by_key, key);
        if (!group) {
            group = g_new(RacingGroup, 1);
            *group = (RacingGroup){.active_candidates = g_array_new(false, false, sizeof(RacingCandidate))};
            g_ptr_array_add(racing->groups, group);
            g_hash_table_insert(group_by_key, g_steal_pointer(&key), group);
        }
        g_array_append_val(group->active_candidates, candidate);
        /* Two candidates always survive, so a group of at most two runs every seed at once. */
        group->round_seed_count = ++group->initial_candidate_count > 2 ? 1 : plan->initial_seed_count;
        racing->group_by_candidate[i] = group;
    }
    return &racing->base;
}

/* Partitions a plan among the tasks of a SLURM job array. */
#include <string.h>

#include "engine/plan/plan.h"

/* Jobs that must be in the same shard: all jobs of one shared artifact, or a single job that has none. */
typedef struct ShardUnit {
    const char *id; /* of the artifact or the job */
    int64_t seed;   /* of its first job */
    double estimated_seconds;
    size_t shard_index;
} ShardUnit;

/* The seed comes first, so that seeds that are added later are also balanced and move no earlier job. Within a seed,
   the order is longest first. */
static int compare_by_assignment_order(const void *a, const void *b)
{
    const ShardUnit *unit_a = *(ShardUnit *const *)a, *unit_b = *(ShardUnit *const *)b;
    if (unit_a->seed != unit_b->seed)
        return unit_a->seed < unit_b->seed ? -1 : 1;
    if (unit_a->estimated_seconds != unit_b->estimated_seconds)
        return unit_a->estimated_seconds > unit_b->estimated_seconds ? -1 : 1;
    return strcmp(unit_a->id, unit_b->id);
}

static const char *get_unit_id(const PlannedJob *job)
{
    return content_id_is_empty(job->artifact_id) ? job->id.text : job->artifact_id.text;
}

/* Greedy: each unit goes to the first shard with the minimum estimated time so far. */
static void assign_units(GPtrArray *units, size_t shard_count)
{
    g_ptr_array_sort(units, compare_by_assignment_order);
    size_t used_shard_count = MIN(shard_count, units->len);
    g_autofree double *seconds_by_shard = g_new0(double, used_shard_count);
    for (size_t i = 0; i < units->len; i++) {
        ShardUnit *unit = units->pdata[i];
        for (size_t shard_index = 1; shard_index < used_shard_count; shard_index++)
            if (seconds_by_shard[shard_index] < seconds_by_shard[unit->shard_index])
                unit->shard_index = shard_index;
        seconds_by_shard[unit->shard_index] += unit->estimated_seconds;
    }
}

void plan_select_shard(Plan *plan, Shard shard)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) unit_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (const PlannedJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        ShardUnit *unit = g_hash_table_lookup(unit_by_id, get_unit_id(job));
        if (!unit) {
            unit = g_new(ShardUnit, 1);
            *unit = (ShardUnit){.id = get_unit_id(job), .seed = job->seed};
            g_ptr_array_add(units, unit);
            g_hash_table_insert(unit_by_id, (void *)unit->id, unit);
        }
        unit->estimated_seconds += job->configuration->estimate.seconds;
    }
    assign_units(units, shard.count);
    plan->is_sharded = true;
    for (PlannedJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const ShardUnit *unit = g_hash_table_lookup(unit_by_id, get_unit_id(job));
        job->is_in_other_shard = unit->shard_index != shard.index;
    }
}

#include "results/store/weight_retention.h"

struct WeightRetention {
    ResultStore *store;
    KeepWeights policy_override;
    GHashTable *best_job_by_configuration; /* from configuration_id.text to JobResult, both owned by the store */
};

WeightRetention *weight_retention_new(ResultStore *store, KeepWeights policy_override)
{
    WeightRetention *retention = g_new(WeightRetention, 1);
    *retention = (WeightRetention){store, policy_override, g_hash_table_new(g_str_hash, g_str_equal)};
    return retention;
}

void weight_retention_free(WeightRetention *retention)
{
    if (retention)
        g_hash_table_unref(retention->best_job_by_configuration);
    g_free(retention);
}

/* Returns the job that is no longer the best seed, or nullptr. */
static const JobResult *update_best_seed(WeightRetention *retention, const JobResult *job)
{
    const char *key = job->spec.configuration_id.text;
    const JobResult *best_job = g_hash_table_lookup(retention->best_job_by_configuration, key);
    if (best_job == job) /* it has been trained again */
        return nullptr;
    bool is_better = !best_job || job->dev_f1 > best_job->dev_f1 ||
                     (job->dev_f1 == best_job->dev_f1 && job->spec.seed < best_job->spec.seed);
    if (is_better)
        g_hash_table_insert(retention->best_job_by_configuration, (void *)key, (void *)job);
    return is_better ? best_job : job;
}

/* Returns the job whose weights have been dropped, or nullptr. */
static const JobResult *apply_policy(WeightRetention *retention, const JobResult *job)
{
    KeepWeights policy =
        retention->policy_override == KEEP_WEIGHTS_UNSET ? job->keep_weights : retention->policy_override;
    if (!job->has_weights || (policy != KEEP_WEIGHTS_BEST && policy != KEEP_WEIGHTS_NONE))
        return nullptr;
    const JobResult *dropped_job = policy == KEEP_WEIGHTS_BEST ? update_best_seed(retention, job) : job;
    if (dropped_job)
        result_store_drop_weights(retention->store, dropped_job->spec.id);
    return dropped_job;
}

Status weight_retention_apply_to_job(WeightRetention *retention, const JobResult *job, Error *err)
{
    const JobResult *dropped_job = apply_policy(retention, job);
    return dropped_job ? result_store_delete_dropped_weights(retention->store, dropped_job->spec.id, err) : STATUS_OK;
}

Status weight_retention_apply_to_store(WeightRetention *retention, Error *err)
{
    const GPtrArray *jobs = result_store_get_jobs(retention->store);
    for (size_t i = 0; i < jobs->len; i++)
        TRY(weight_retention_apply_to_job(retention, jobs->pdata[i], err));
    return STATUS_OK;
}

void weight_retention_apply_in_memory(WeightRetention *retention)
{
    const GPtrArray *jobs = result_store_get_jobs(retention->store);
    for (size_t i = 0; i < jobs->len; i++)
        apply_policy(retention, jobs->pdata[i]);
    if (retention->policy_override == KEEP_WEIGHTS_NONE)
        result_store_drop_shared(retention->store);
}

#include "workflows/runner/added_targets.h"

#include "engine/process/signals.h"
#include "models/training/transfer.h"

const JobResult *added_targets_find_complete_job(const ResultStore *store, const PlannedJob *job)
{
    const JobResult *result = store ? result_store_find_job(store, job->id) : nullptr;
    return result && job_spec_has_all_targets(&result->spec, job->configuration->spec) ? result : nullptr;
}

static ResultStore *find_store_with_weights(const SweepRun *run, const PlannedJob *job)
{
    if (result_store_has_job_weights(run->store, job->id))
        return run->store;
    return run->base_store && result_store_has_job_weights(run->base_store, job->id) ? run->base_store : nullptr;
}

const JobResult *added_targets_find_predictable_job(const SweepRun *run, const PlannedJob *job)
{
    const Model *model = job->configuration->model;
    if (!*job_spec_get_targets(job->configuration->spec) || job->is_in_other_shard ||
        !transfer_is_from_weights(model) || added_targets_find_complete_job(run->store, job) ||
        added_targets_find_complete_job(run->base_store, job) ||
        (model->artifact && !sweep_run_find_artifact_store(run, job->artifact_id)))
        return nullptr;
    const ResultStore *store = find_store_with_weights(run, job);
    return store ? result_store_find_job(store, job->id) : nullptr;
}

size_t added_targets_count_predictable_jobs(const SweepRun *run)
{
    const Plan *plan = run->sweep->plan;
    size_t job_count = 0;
    for (size_t i = 0; i < plan->job_count; i++)
        job_count += added_targets_find_predictable_job(run, &plan->jobs[i]) != nullptr;
    return job_count;
}

/* Reads the shared artifact of `job` into `arrays`, and links it into `artifact_data` as "shared/ID/NAME". */
static Status read_artifact(const SweepRun *run, const PlannedJob *job, ArrayMap *arrays, ArrayMap *artifact_data,
                            Error *err)
{
    if (!job->configuration->model->artifact)
        return STATUS_OK;
    TRY(result_store_read_shared_arrays(sweep_run_find_artifact_store(run, job->artifact_id), job->artifact_id, arrays,
                                        err));
    array_map_link_prefix(artifact_data, shared_array_get_path(job->artifact_id, ""), arrays, "");
    return STATUS_OK;
}

static Status predict_job(SweepRun *run, const PlannedJob *job, const JobResult *stored_result, Error *err)
{
    g_autoptr(ArrayMap) arrays = array_map_new(), artifact_arrays = array_map_new(), artifact_data = array_map_new();
    ResultStore *store = find_store_with_weights(run, job);
    TRY(result_store_read_job_arrays(store, job->id, nullptr, arrays, err));
    TRY(read_artifact(run, job, artifact_arrays, artifact_data, err));
    g_autoptr(JobSpec) spec = planned_job_create_spec(job);
    StringList targets = job_spec_get_targets(&stored_result->spec);
    for (StringList target = job_spec_get_targets(spec); *target; target++) {
        if (string_list_contains(targets, *target))
            continue;
        if (transfer_predict_target(spec, job->configuration->model, *target, result_store_get_path(store),
                                    run->sweep->context->shared_data, artifact_data, arrays, err) != STATUS_OK)
            return RUNTIME_ERROR(err, "%s: job %s cannot predict the corpus \"%s\": %s", result_store_get_path(store),
                                 job->id.text, *target, err->message);
        targets = string_list_append(targets, *target);
    }
    g_autoptr(JobResult) result = job_result_copy(stored_result);
    job_spec_set_corpus(&result->spec, job_spec_get_corpus(spec));
    job_spec_set_targets(&result->spec, targets);
    return result_store_save_job(run->store, result, arrays, err);
}

Status added_targets_predict_all(SweepRun *run, Error *err)
{
    const Plan *plan = run->sweep->plan;
    for (const PlannedJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        if (signals_is_stop_requested())
            return STATUS_STOPPED;
        const JobResult *result = added_targets_find_predictable_job(run, job);
        if (result)
            TRY(predict_job(run, job, result, err));
    }
    return STATUS_OK;
}

#include "engine/plan/plan.h"

#include "engine/plan/grid.h"
#include "engine/plan/job_identity.h"
#include "math/stats/seed_rule.h"
#include "models/training/model_inputs.h"

static void free_configuration(void *pointer)
{
    Configuration *configuration = pointer;
    job_spec_free(configuration->spec);
    g_free(configuration);
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    g_ptr_array_unref(plan->configurations);
    g_free(plan->jobs);
    g_free(plan);
}

JobSpec *planned_job_create_spec(const PlannedJob *job)
{
    JobSpec *spec = job_spec_copy(job->configuration->spec);
    spec->id = job->id;
    spec->original_id = job->original_id;
    spec->seed = job->seed;
    spec->fold_index = job->fold_index;
    spec->configuration_id = job->configuration_id;
    if (!content_id_is_empty(job->artifact_id))
        job_spec_set_input_id(spec, job->configuration->model->artifact->name, job->artifact_id);
    return spec;
}

/* Revisions are recorded as inputs, so that one results file never mixes two revisions. */
static void record_revisions(InputContext *context, const Model *model)
{
    ModelRevision revisions[MAX_REVISION_COUNT];
    size_t revision_count = model_list_revisions(model, true, revisions);
    for (size_t i = 0; i < revision_count; i++)
        input_context_record_input(context, INPUT_REVISION, revisions[i].name, (uint64_t)revisions[i].number, "");
}

/* Sets the model and estimate of `configuration`, and adds the ids of its inputs to its spec. */
static Status prepare_configuration(ModelRegistry *registry, InputContext *context, Configuration *configuration,
                                    Error *err)
{
    JobSpec *spec = configuration->spec;
    TRY(model_registry_resolve_model(registry, spec->model, &configuration->model, err));
    const Model *model = configuration->model;
    job_spec_set_input_id(spec, DATASET_INPUT_NAME, dataset_get_id(context->dataset));
    TRY(model_prepare_inputs(model, context, spec, err));
    record_revisions(context, model);
    g_autoptr(Job) job = job_new(spec, model, context->dataset, context->shared_data);
    configuration->estimate = model_estimate_resources(job);
    return STATUS_OK;
}

/* Appends to `jobs` the PlannedJob of `configuration` for each fold and each of `seeds` (Value). */
static void append_jobs(GArray *jobs, const Configuration *configuration, uint64_t configuration_hash,
                        const GArray *seeds)
{
    const SharedArtifact *artifact = configuration->model->artifact;
    for (uint32_t fold_index = 0; fold_index < MAX(configuration->spec->fold_count, 1); fold_index++) {
        ContentId configuration_id = job_identity_compute_configuration_id(configuration_hash, fold_index);
        for (size_t i = 0; i < seeds->len; i++) {
            int64_t seed = g_array_index(seeds, Value, i).integer;
            PlannedJob job = {.id = job_identity_compute_job_id(configuration_id, seed),
                              .configuration_id = configuration_id,
                              .fold_index = fold_index,
                              .seed = seed,
                              .configuration = configuration};
            if (artifact) {
                g_autoptr(JobSpec) spec = planned_job_create_spec(&job);
                job.artifact_id = job_identity_compute_artifact_id(configuration->model, spec);
            }
            g_array_append_val(jobs, job);
        }
    }
}

/* Rejects a plan whose records could not be allocated, while the error can still name the cause. */
static Status check_plan_size(const SweepConfig *config, const GPtrArray *specs, size_t seed_count, Error *err)
{
    constexpr size_t BYTES_PER_JOB = 4000;
    size_t job_count = 0;
    for (size_t i = 0; i < specs->len; i++)
        job_count += seed_count * MAX(((const JobSpec *)specs->pdata[i])->fold_count, 1);
    g_autofree void *probe = g_try_malloc_n(job_count + 1, BYTES_PER_JOB);
    if (probe)
        return STATUS_OK;
    g_autofree char *size = g_format_size(job_count * BYTES_PER_JOB);
    return INPUT_ERROR(
        err, "%s: not enough memory to plan %zu jobs, which need about %s; reduce the sweep, or request more memory",
        config->path, job_count, size);
}

Status plan_create(const SweepConfig *config, InputContext *context, Plan **plan, Error *err)
{
    g_autoptr(GArray) seeds = g_array_copy(sweep_config_find_axis(config, "seed")->values);
    g_array_sort(seeds, value_compare_indirect);
    g_autoptr(Plan) new_plan = g_new(Plan, 1);
    *new_plan = (Plan){.configurations = g_ptr_array_new_with_free_func(free_configuration), .seed_count = seeds->len};

    g_autoptr(GPtrArray) specs = grid_list_configurations(config);
    TRY(check_plan_size(config, specs, seeds->len, err));
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(PlannedJob));
    g_autoptr(GHashTable) seen_hashes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
    for (size_t i = 0; i < specs->len; i++) {
        Configuration *configuration = g_new(Configuration, 1);
        *configuration = (Configuration){.spec = g_steal_pointer(&specs->pdata[i])};
        g_ptr_array_add(new_plan->configurations, configuration);
        TRY(prepare_configuration(config->registry, context, configuration, err));
        uint64_t hash = job_identity_hash_configuration(config->registry, configuration);
        /* `prepare` can make two configurations equal, such as those with word_dim 0 and 300. */
        if (g_hash_table_add(seen_hashes, g_memdup2(&hash, sizeof hash)))
            append_jobs(jobs, configuration, hash, seeds);
        else
            g_ptr_array_remove_index(new_plan->configurations, new_plan->configurations->len - 1);
    }
    new_plan->jobs = g_array_steal(jobs, &new_plan->job_count);
    new_plan->initial_seed_count = config->metadata->max_seed_count ? SEEDS_PER_ROUND : seeds->len;
    for (size_t i = 0; i < new_plan->job_count; i++)
        new_plan->jobs[i].is_deferred = i % new_plan->seed_count >= new_plan->initial_seed_count;
    *plan = g_steal_pointer(&new_plan);
    return STATUS_OK;
}

static PlanEntry *create_entry(const PlannedJob *job)
{
    const JobSpec *spec = job->configuration->spec;
    PlanEntry *entry = plan_entry_new();
    Row *settings = entry->spec.fields;
    for (size_t i = 0; i < spec->fields->field_count; i++)
        if (!job_spec_is_input_id_field(spec->fields->fields[i].name))
            row_append_field(settings, spec->fields->fields[i]);
    *entry = (PlanEntry){.spec = *spec, .is_dropped = job->is_dropped};
    entry->spec.id = job->id;
    entry->spec.original_id = job->original_id;
    entry->spec.seed = job->seed;
    entry->spec.fold_index = job->fold_index;
    entry->spec.fields = settings;
    return entry;
}

GPtrArray *plan_create_entries(const Plan *plan)
{
    GPtrArray *entries = plan_entry_array_new();
    for (size_t i = 0; i < plan->job_count; i++)
        if (!plan->jobs[i].is_deferred)
            g_ptr_array_add(entries, create_entry(&plan->jobs[i]));
    return entries;
}

bool planned_job_schedule(PlannedJob *job, GPtrArray *scheduled_jobs)
{
    if (job->state != JOB_WAITING || job->is_deferred || job->is_in_other_shard)
        return false;
    job->state = JOB_SCHEDULED;
    g_ptr_array_add(scheduled_jobs, job);
    return true;
}

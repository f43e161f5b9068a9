#include "workflows/runner/sweep_run.h"
#include "workflows/runner/added_targets.h"

#include <string.h>

#include "core/schema/hdf5_paths.h"
#include "results/evaluation/evaluation.h"
#include "results/evaluation/seed_precision.h"
#include "results/store/input_check.h"
#include "workflows/runner/job_resources.h"
#include "workflows/runner/stale_jobs.h"
#include "workflows/runner/sweep_description.h"

static Shard get_shard(const DiscosweepRun *options)
{
    return options->shards ? (Shard){.index = options->shard, .count = options->shards} : (Shard){};
}

/* The caller frees the result with g_free. */
static char *get_results_path(const DiscosweepRun *options)
{
    if (options->out)
        return result_store_resolve_path(options->out);
    g_autofree char *stem = g_path_get_basename(options->sweep);
    char *extension = strrchr(stem, '.');
    if (extension)
        *extension = '\0';
    g_autofree char *name = options->shards
                                ? g_strdup_printf("%s.shard-%zu-of-%zu.h5", stem, options->shard, options->shards)
                                : g_strconcat(stem, ".h5", nullptr);
    return result_store_resolve_path(name);
}

static Status check_options(const DiscosweepRun *options, const char *results_path, Error *err)
{
    if (options->shards && options->shard >= options->shards)
        return INPUT_ERROR(err, "--shard %zu/%zu is out of range; shard indices start at 0, so the last is %zu/%zu",
                           options->shard, options->shards, options->shards - 1, options->shards);
    if (options->base && !options->shards)
        return INPUT_ERROR(err, "--base requires --shard; to extend %s in a single run, specify it as --out",
                           options->base);
    if (!*results_path || g_file_test(results_path, G_FILE_TEST_IS_DIR))
        return INPUT_ERROR(err, "--out \"%s\" is not a file path; specify a file, such as study.h5", results_path);
    g_autofree char *directory = g_path_get_dirname(results_path);
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR))
        return INPUT_ERROR(err, "cannot create \"%s\": directory \"%s\" does not exist; create it or change --out",
                           results_path, directory);
    return STATUS_OK;
}

static Status open_stores(SweepRun *run, Error *err)
{
    const DiscosweepRun *options = run->options;
    g_autofree char *results_path = get_results_path(options);
    TRY(check_options(options, results_path, err));
    TRY(result_store_open(results_path, options->dry_run ? STORE_READ_OR_EMPTY : STORE_UPDATE_OR_CREATE, &run->store,
                          err));
    if (!options->base)
        return STATUS_OK;
    TRY(result_store_open(options->base, STORE_READ_OR_EMPTY, &run->base_store, err));
    /* A shard adopts the base's input names, so that the two can be merged. */
    return input_check_merge_records(result_store_edit_sweep(run->store)->inputs, result_store_get_path(run->store),
                                     result_store_get_sweep(run->base_store)->inputs,
                                     result_store_get_path(run->base_store), true, err);
}

static Status prepare_sweep(SweepRun *run, Error *err)
{
    const SweepRecord *earlier_sweep = result_store_get_sweep(run->base_store ? run->base_store : run->store);
    TRY(model_registry_add_imported_models(run->registry, earlier_sweep->declarations, err));
    g_autoptr(SweepConfig) config = nullptr;
    TRY(sweep_config_read(run->options->sweep, run->options->overrides, run->registry, &config, err));
    if (run->options->shards && sweep_config_is_search(config))
        return INPUT_ERROR(err,
                           "%s: a search cannot be sharded, because each round depends on all results of the previous "
                           "one; remove --shard",
                           config->path);
    return prepared_sweep_create(g_steal_pointer(&config), result_store_get_sweep(run->store)->inputs, &run->sweep,
                                 err);
}

/* Records the sweep's inputs in the store, and rejects any that differ from those of the finished jobs. */
static Status record_inputs(SweepRun *run, Error *err)
{
    SweepRecord *record = result_store_edit_sweep(run->store);
    bool base_has_jobs = run->base_store && result_store_get_jobs(run->base_store)->len;
    if (!base_has_jobs && !result_store_get_jobs(run->store)->len) { /* no result depends on the stored inputs */
        g_ptr_array_set_size(record->inputs, 0);
        array_map_remove_prefix(record->examples, PATH_EXAMPLES "/");
    }
    return input_check_merge_records(record->inputs,
                                     result_store_get_path(base_has_jobs ? run->base_store : run->store),
                                     run->sweep->context->inputs, "this run", true, err);
}

/* VarianceSource.append_variances. A shard evaluates its base, whose sweep is replaced in memory only. */
static Status append_variances(void *context, const JobSpec *spec, GArray *variances, Error *err)
{
    const SweepRun *run = context;
    ResultStore *store = run->base_store ? run->base_store : run->store;
    SweepRecord *record = result_store_edit_sweep(store);
    if (run->base_store)
        sweep_description_update_record(record, run->sweep, (Shard){});
    sweep_description_update_plan(record, run->sweep->plan, true);
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(store, run->registry, &input, err));
    return seed_precision_append_variances(input, spec, variances, err);
}

/* Returns the stored result of `job`, or nullptr if it has none or must be trained again because the weight file of the
   job or of its shared artifact is lost. Adds the path of that file to `lost_paths`. */
static const JobResult *find_complete_result(const SweepRun *run, const ResultStore *store, const PlannedJob *job,
                                             GHashTable *lost_paths)
{
    const JobResult *result = added_targets_find_complete_job(store, job);
    if (!result || !result->has_weights ||
        result_store_get_sweep(run->store)->metadata->keep_weights == KEEP_WEIGHTS_NONE)
        return result;
    const char *lost_path = result_store_find_lost_job_weights(store, job->id);
    if (!lost_path && store == run->store)
        lost_path = result_store_find_lost_shared_weights(store, job->artifact_id);
    if (lost_path)
        g_hash_table_add(lost_paths, (void *)lost_path);
    return lost_path ? nullptr : result;
}

static void log_lost_weights(GHashTable *lost_paths)
{
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(lost_paths), (GCompareFunc)strcmp);
    size_t path_count = g_hash_table_size(lost_paths);
    if (path_count)
        log_notice("%zu weight file%s missing or truncated (%s%s), so the jobs that use %s are trained again; "
                   "--set keep_weights=none skips that.",
                   path_count, path_count > 1 ? "s are" : " is", (const char *)paths->data,
                   path_count > 1 ? ", ..." : "", path_count > 1 ? "them" : "it");
}

static Status select_initial_jobs(SweepRun *run, StringList unversioned_programs, Error *err)
{
    Plan *plan = run->sweep->plan;
    if (run->options->shards)
        plan_select_shard(plan, get_shard(run->options));
    /* After sharding, which must not depend on the stored jobs. */
    TRY(stale_jobs_update_plan(run, unversioned_programs, err));
    g_autoptr(GHashTable) lost_paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (PlannedJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const JobResult *result = find_complete_result(run, run->store, job, lost_paths);
        result = result ? result : added_targets_find_predictable_job(run, job);
        job->state = result ? JOB_DONE : JOB_WAITING;
        job->dev_f1 = result ? job_result_get_training_dev_f1(result) : 0;
        job->is_in_other_shard |= !result && find_complete_result(run, run->base_store, job, lost_paths);
        job->is_finished_in_base = run->base_store && (result_store_find_job(run->base_store, job->id) ||
                                                       result_store_find_failure_reason(run->base_store, job->id));
    }
    log_lost_weights(lost_paths);
    run->scheduled_jobs = g_ptr_array_new();
    run->selector = job_selector_new(plan, run->sweep->config, (VarianceSource){append_variances, run});
    return run->selector->select_initial_jobs(run->selector, run->scheduled_jobs, err);
}

/* Rejects, before any training, a test option that would fail after it. */
static Status check_test_options(SweepRun *run, Error *err)
{
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(run->store, run->registry, &input, err));
    bool should_warn = run->scheduled_jobs->len && !run->options->shards;
    if (evaluation_check_plan(input, should_warn, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: %s", run->options->sweep, err->message);
    return STATUS_OK;
}

Status sweep_run_open(SweepRun *run, Error *err)
{
    TRY(open_stores(run, err));
    SweepRecord *record = result_store_edit_sweep(run->store);
    uint64_t stored_hash = sweep_description_compute_hash(record);
    TRY(prepare_sweep(run, err));
    StringList unversioned_programs = stale_jobs_list_unversioned_programs(record->inputs);
    TRY(record_inputs(run, err));
    sweep_description_update_record(record, run->sweep, get_shard(run->options));
    TRY(select_initial_jobs(run, unversioned_programs, err));
    TRY(job_resources_register_requests(run, err));
    sweep_run_record_plan(run);
    run->is_sweep_changed = sweep_description_compute_hash(record) != stored_hash;
    return check_test_options(run, err);
}

void sweep_run_clear(SweepRun *run)
{
    job_selector_free(run->selector);
    g_clear_pointer(&run->scheduled_jobs, g_ptr_array_unref);
    prepared_sweep_free(run->sweep);
    result_store_free(run->base_store);
    result_store_free(run->store);
}

RemainingJobs sweep_run_count_unscheduled_jobs(const SweepRun *run)
{
    return run->selector->count_remaining_jobs(run->selector);
}

void sweep_run_record_plan(SweepRun *run)
{
    sweep_description_update_plan(result_store_edit_sweep(run->store), run->sweep->plan,
                                  sweep_run_count_unscheduled_jobs(run).job_count > 0);
}

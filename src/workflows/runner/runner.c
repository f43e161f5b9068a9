#include "workflows/runner/runner.h"

#include "core/base/clock.h"
#include "core/base/duration_format.h"
#include "engine/process/signals.h"
#include "math/kernels/kernels.h"
#include "workflows/finalise/finalise.h"
#include "workflows/runner/added_targets.h"
#include "workflows/runner/job_dispatcher.h"
#include "workflows/runner/job_listing.h"
#include "workflows/runner/run_requirements.h"
#include "workflows/runner/shared_inputs.h"
#include "workflows/runner/task_handler.h"

/* A shard has no tests, and so no report. */
static FILE *get_report_stream(const DiscosweepRun *options)
{
    return options->shards ? nullptr : options->report;
}

static void print_summary(const SweepRun *run, RunRequirements requirements)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    run_requirements_append_summary(run, requirements, text);
    if (!run->options->dry_run) {
        log_notice("%s", g_strchomp(text->str));
    } else if (run->options->report) {
        fputs(text->str, run->options->report);
        job_listing_write(run->sweep, run->options->report);
    }
}

static Status train_and_finalise(SweepRun *run, Error *err)
{
    TRY(result_store_save_sweep(run->store, err));
    TRY(shared_inputs_save(run, err));
    TRY(added_targets_predict_all(run, err));
    Progress progress = progress_start(run->options->progress_bar);
    TRY(job_dispatcher_run_jobs(run, &progress, err));
    if (signals_is_stop_requested())
        return STATUS_STOPPED;
    const SweepMetadata *metadata = result_store_get_sweep(run->store)->metadata;
    if (metadata->is_racing || metadata->max_seed_count) {
        sweep_run_record_plan(run);
        TRY(result_store_save_sweep(run->store, err));
    }
    double training_end_time = clock_get_seconds();
    TRY(finalise_results(run->store, run->registry, signals_is_stop_requested, get_report_stream(run->options), err));

    const char *results_path = result_store_get_path(run->store);
    g_autofree char *training_duration = duration_format_text(training_end_time - progress.start_time);
    g_autofree char *commit_duration = duration_format_text(clock_get_seconds() - training_end_time);
    log_notice("Ran %zu job%s in %s, and wrote %s in %s.%s", progress.done_count,
               string_get_plural_suffix(progress.done_count), training_duration, results_path, commit_duration,
               run->options->shards ? " Combine the shards with \"discosweep merge\" to compute the tests." : "");
    if (progress.failed_count)
        return RUNTIME_ERROR(err,
                             "%zu of the jobs failed; \"discosweep status %s\" lists the reasons, and running the same "
                             "command again retries them",
                             progress.failed_count, results_path);
    return STATUS_OK;
}

static Status execute_run(SweepRun *run, Error *err)
{
    bool is_dry_run = run->options->dry_run;
    kernels_init();
    TRY(sweep_run_open(run, err));
    result_store_set_stop_callback(run->store, signals_is_stop_requested);
    RunRequirements requirements = run_requirements_estimate(run);
    print_summary(run, requirements);
    if (!is_dry_run)
        result_store_remove_temporaries(run->store);

    bool is_up_to_date = !requirements.job_count && !result_store_has_parts(run->store) && !run->is_sweep_changed &&
                         !result_store_has_outdated_links(run->store) && !shared_inputs_are_lost(run) &&
                         !added_targets_count_predictable_jobs(run);
    if (is_up_to_date)
        return is_dry_run ? STATUS_OK
                          : finalise_unchanged_results(run->store, run->registry, get_report_stream(run->options), err);
    TRY(result_store_check_writable(run->store, requirements.peak_disk_bytes, err));
    if (is_dry_run)
        return STATUS_OK;
    Status status = train_and_finalise(run, err);
    return status == STATUS_BAD_INPUT ? STATUS_FAILED : status; /* STATUS_BAD_INPUT would mean that no file changed */
}

static Status run_coordinator(const DiscosweepRun *options, ModelRegistry *registry, Scheduler *scheduler, Error *err)
{
    g_auto(SweepRun) run = {.options = options, .registry = registry, .scheduler = scheduler};
    Status status = execute_run(&run, err);
    if (status == STATUS_STOPPED)
        error_set_message(err, "stopped by a signal, with %u finished jobs saved; run the same command again to resume",
                          result_store_get_jobs(run.store)->len);
    return status;
}

Status runner_run_sweep(const DiscosweepRun *options, ModelRegistry *registry, Error *err)
{
    WorkerContext worker_context = {.builtin_registry = registry};
    Scheduler *scheduler;
    *err->message = '\0';
    TRY(scheduler_init(options->workers, handle_task_request, &worker_context, &scheduler, err));
    if (!scheduler_is_coordinator(scheduler))
        return scheduler_run_remote_rank(scheduler);
    Status status = run_coordinator(options, registry, scheduler, err);
    scheduler_shut_down(scheduler, status);
    return status;
}

Status runner_report_usage_error(Error *err)
{
    Scheduler *scheduler;
    TRY(scheduler_init(1, handle_task_request, nullptr, &scheduler, err));
    if (scheduler_is_coordinator(scheduler)) {
        scheduler_shut_down(scheduler, STATUS_BAD_INPUT);
        return STATUS_BAD_INPUT;
    }
    *err->message = '\0';
    return scheduler_run_remote_rank(scheduler);
}

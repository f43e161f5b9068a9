#include "workflows/runner/job_dispatcher.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/schema/corpus_description.h"
#include "core/schema/job_paths.h"
#include "results/evaluation/rescoring.h"
#include "results/store/lock.h"
#include "results/store/weight_retention.h"
#include "workflows/runner/job_files.h"
#include "workflows/runner/program_monitor.h"
#include "workflows/runner/task_request.h"

constexpr size_t MAX_LOGGED_FAILURE_COUNT = 10;

/* The context of the scheduler callbacks. The user_data of each task is a PlannedJob. */
typedef struct JobDispatcher {
    SweepRun *run;
    Progress *progress;
    const char *results_path; /* absolute */
    WeightRetention *retention;
    ProgramMonitor *monitor;
    GHashTable *queued_artifact_ids; /* the artifacts that have a task, finished or not */
    GHashTable *running_tasks;       /* from Task.id to an owned RunningTask */
    bool is_running_set_changed;     /* since it was written to the lock file */
    double next_plan_save_time;      /* from clock_get_seconds */
} JobDispatcher;

static const SweepMetadata *get_metadata(const JobDispatcher *dispatcher)
{
    return result_store_get_sweep(dispatcher->run->store)->metadata;
}

static TaskKind get_task_kind(const Task *task)
{
    const PlannedJob *job = task->user_data;
    return strcmp(task->id, job->id.text) == 0 ? TASK_TRAIN_JOB : TASK_TRAIN_ARTIFACT;
}

/* Returns nullptr for a built-in model. */
static const ModelDeclaration *get_declaration(const PlannedJob *job)
{
    return job->configuration->model->components[0]->declaration;
}

static void add_task(const JobDispatcher *dispatcher, Task task)
{
    task.timeout_seconds = get_metadata(dispatcher)->time_limit_seconds;
    const ModelDeclaration *declaration = get_declaration(task.user_data);
    if (declaration)
        task.resources = declaration->resources;
    if (declaration && *declaration->function) /* its Python process serves the next job */
        task.affinity_key = declaration->name;
    scheduler_add_task(dispatcher->run->scheduler, task);
}

/* Makes the shared artifact of `job` available to workers: exports the stored copy, or queues its training. */
static Status provide_artifact(JobDispatcher *dispatcher, PlannedJob *job, Error *err)
{
    if (content_id_is_empty(job->artifact_id) ||
        g_hash_table_contains(dispatcher->queued_artifact_ids, job->artifact_id.text))
        return STATUS_OK;
    ResultStore *source = sweep_run_find_artifact_store(dispatcher->run, job->artifact_id);
    if (source)
        return result_store_export_shared(dispatcher->run->store, source, job->artifact_id, err);
    g_hash_table_add(dispatcher->queued_artifact_ids, job->artifact_id.text);
    add_task(dispatcher, (Task){.id = job->artifact_id.text, .cost = INFINITY, .user_data = job});
    return STATUS_OK;
}

static Status queue_scheduled_jobs(JobDispatcher *dispatcher, Error *err)
{
    GPtrArray *scheduled_jobs = dispatcher->run->scheduled_jobs;
    for (size_t i = 0; i < scheduled_jobs->len; i++) {
        PlannedJob *job = scheduled_jobs->pdata[i];
        TRY(provide_artifact(dispatcher, job, err));
        double cost = job->configuration->estimate.seconds;
        const char *dependency_id = g_hash_table_lookup(dispatcher->queued_artifact_ids, job->artifact_id.text);
        add_task(dispatcher,
                 (Task){.id = job->id.text, .dependency_id = dependency_id, .cost = cost, .user_data = job});
        dispatcher->progress->pending_count++;
        dispatcher->progress->pending_cost += cost;
    }
    g_ptr_array_set_size(scheduled_jobs, 0);
    return STATUS_OK;
}

static void serialise_task(void *context, const Task *task, const char *host_name, GString *bytes)
{
    JobDispatcher *dispatcher = context;
    PlannedJob *job = task->user_data;
    g_auto(TaskRequest) request = {.kind = get_task_kind(task),
                                   .keep_weights = get_metadata(dispatcher)->keep_weights,
                                   .results_path = dispatcher->results_path,
                                   .spec = planned_job_create_spec(job)};
    if (get_declaration(job) && get_declaration(job)->keep_weights != KEEP_WEIGHTS_UNSET)
        request.keep_weights = get_declaration(job)->keep_weights;
    if (request.kind == TASK_TRAIN_JOB && program_monitor_decide_to_skip(dispatcher->monitor, job))
        request.kind = TASK_SKIP_JOB;
    task_request_serialise(&request, bytes);
    if (request.kind == TASK_SKIP_JOB)
        return;
    RunningTask running_task = {job_id_from_string(task->id), job->id, time(nullptr), string_intern(host_name)};
    g_hash_table_insert(dispatcher->running_tasks, (void *)task->id, g_memdup2(&running_task, sizeof running_task));
    dispatcher->is_running_set_changed = true;
}

static Status record_success(const JobDispatcher *dispatcher, PlannedJob *job, const JobResult *result, Error *err)
{
    job->state = JOB_DONE;
    job->dev_f1 = job_result_get_training_dev_f1(result);
    program_monitor_record_success(dispatcher->monitor, job, result);
    dispatcher->progress->done_count++;
    dispatcher->progress->done_cost += job->configuration->estimate.seconds;
    TRY(rescoring_update_job(dispatcher->run->store, result->spec.id, err));
    return weight_retention_apply_to_job(dispatcher->retention, result, err);
}

static Status record_failure(const JobDispatcher *dispatcher, PlannedJob *job, const char *message, Error *err)
{
    const Model *model = job->configuration->model;
    g_autoptr(GString) text = g_string_new(message);
    job->state = JOB_FAILED;
    if (program_monitor_is_skipped(dispatcher->monitor, job))
        return STATUS_OK;
    g_autofree char *log_path =
        job_paths_get_log(dispatcher->results_path, model->artifact ? job->artifact_id.text : job->id.text);
    if (model->learner->writes_log)
        g_string_append_printf(text, "; its log is %s", log_path);
    g_autofree char *reason = g_utf8_make_valid(text->str, -1);
    if (++dispatcher->progress->failed_count <= MAX_LOGGED_FAILURE_COUNT) {
        progress_erase_bar(dispatcher->progress);
        const JobSpec *spec = job->configuration->spec;
        const char *corpus = job_spec_get_corpus(spec);
        log_notice("Job %s (%s, %s, seed %" PRId64 ") failed: %s", job->id.text,
                   corpus_format_test_set(spec->relation, corpus, corpus), model->name, job->seed, reason);
    }
    program_monitor_record_failure(dispatcher->monitor, job, message, log_path);
    return result_store_save_failure(dispatcher->run->store, job->id, reason, err);
}

/* Adds the result of `job` to `store`, and returns it. Returns nullptr if the job has failed. */
static const JobResult *register_result(ResultStore *store, const PlannedJob *job, TaskStatus status,
                                        const GString *reply)
{
    JobResult *result = status == TASK_SUCCEEDED ? task_reply_deserialise_result(reply) : nullptr;
    if (!result) /* the worker may have been killed between saving the job and replying */
        return result_store_recover_job(store, job->id);
    return result_store_register_job(store, result);
}

/* Lets `status` and `report` see which jobs the selector has dropped or added. The rate is limited to 2% of the
 * coordinator's time. */
static Status save_plan_if_due(JobDispatcher *dispatcher, Error *err)
{
    constexpr double MIN_INTERVAL_SECONDS = 1;
    constexpr double INTERVAL_PER_SAVE_DURATION = 50;
    double start_time = clock_get_seconds();
    if (start_time < dispatcher->next_plan_save_time)
        return STATUS_OK;
    sweep_run_record_plan(dispatcher->run);
    TRY(result_store_save_sweep(dispatcher->run->store, err));
    double save_seconds = clock_get_seconds() - start_time;
    dispatcher->next_plan_save_time = start_time + MAX(MIN_INTERVAL_SECONDS, INTERVAL_PER_SAVE_DURATION * save_seconds);
    return STATUS_OK;
}

static Status on_task_finished(void *context, const Task *task, TaskStatus status, const GString *reply, Error *err)
{
    JobDispatcher *dispatcher = context;
    SweepRun *run = dispatcher->run;
    PlannedJob *job = task->user_data;
    dispatcher->is_running_set_changed |= g_hash_table_remove(dispatcher->running_tasks, task->id);
    if (get_task_kind(task) == TASK_TRAIN_ARTIFACT) { /* its failure is recorded for each dependent job */
        if (status == TASK_SUCCEEDED)
            result_store_register_shared(run->store, job->artifact_id);
        return STATUS_OK;
    }
    dispatcher->progress->pending_count--;
    dispatcher->progress->pending_cost -= job->configuration->estimate.seconds;
    const JobResult *result = register_result(run->store, job, status, reply);
    TRY(result ? record_success(dispatcher, job, result, err) : record_failure(dispatcher, job, reply->str, err));
    TRY(run->selector->on_job_finished(run->selector, job, run->scheduled_jobs, err));
    if (run->scheduled_jobs->len)
        TRY(save_plan_if_due(dispatcher, err));
    return queue_scheduled_jobs(dispatcher, err);
}

static void on_timer(void *context)
{
    JobDispatcher *dispatcher = context;
    RemainingJobs unscheduled_jobs = sweep_run_count_unscheduled_jobs(dispatcher->run);
    progress_update_display(dispatcher->progress, unscheduled_jobs);
    if (!dispatcher->is_running_set_changed)
        return;
    g_autoptr(GPtrArray) tasks = g_ptr_array_new();
    g_autoptr(GList) values = g_hash_table_get_values(dispatcher->running_tasks);
    for (const GList *node = values; node; node = node->next)
        g_ptr_array_add(tasks, node->data);
    double remaining_seconds = progress_estimate_remaining_seconds(dispatcher->progress, unscheduled_jobs);
    result_store_set_running_tasks(dispatcher->run->store, tasks,
                                   isfinite(remaining_seconds) ? time(nullptr) + (int64_t)ceil(remaining_seconds) : 0);
    dispatcher->is_running_set_changed = false;
}

static Status on_idle(void *context, bool *made_progress, Error *err)
{
    const JobDispatcher *dispatcher = context;
    return result_store_stage_next_jobs(dispatcher->run->store, made_progress, err);
}

/* Unlike g_canonicalize_filename, keeps ".." components, which may follow a symbolic link. */
static char *make_absolute_path(const char *path)
{
    g_autofree char *working_directory = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(working_directory, path, nullptr);
}

Status job_dispatcher_run_jobs(SweepRun *run, Progress *progress, Error *err)
{
    g_autoptr(WeightRetention) retention = weight_retention_new(run->store, KEEP_WEIGHTS_UNSET);
    TRY(weight_retention_apply_to_store(retention, err));
    if (!run->scheduled_jobs->len)
        return STATUS_OK;

    g_autofree char *results_path = make_absolute_path(result_store_get_path(run->store));
    g_autoptr(GHashTable) queued_artifact_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) running_tasks = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free);
    g_autoptr(ProgramMonitor) monitor = program_monitor_new(run);
    JobDispatcher dispatcher = {.run = run,
                                .progress = progress,
                                .results_path = results_path,
                                .retention = retention,
                                .monitor = monitor,
                                .queued_artifact_ids = queued_artifact_ids,
                                .running_tasks = running_tasks};
    const ArrayMap *shared_data = run->sweep->context->shared_data;
    TRY(queue_scheduled_jobs(&dispatcher, err));
    SchedulerCallbacks callbacks = {.serialise_task = serialise_task,
                                    .on_task_finished = on_task_finished,
                                    .on_timer = on_timer,
                                    .on_idle = on_idle,
                                    .context = &dispatcher};
    job_files_remove_temporaries(results_path);
    Status status = scheduler_run_tasks(run->scheduler, shared_data, &callbacks, err);
    job_files_remove_temporaries(results_path);
    progress_erase_bar(progress);
    result_store_set_running_tasks(run->store, nullptr, 0);
    return status;
}

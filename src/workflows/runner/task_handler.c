#include "workflows/runner/task_handler.h"

#include "core/schema/hdf5_paths.h"
#include "math/kernels/blas.h"
#include "math/kernels/cpu.h"
#include "math/kernels/kernels.h"
#include "models/training/corpus_scope.h"
#include "models/training/transfer.h"
#include "models/training/vector_pool.h"
#include "workflows/runner/job_files.h"
#include "workflows/runner/task_request.h"

/* One task while it executes. */
typedef struct TaskExecution {
    const TaskRequest *request;
    const Model *model;
    const Dataset *dataset;
    const ArrayMap *shared_data;
    ArrayMap *scope_data; /* the arrays of the job's corpus, to which its shared artifact is added */
    JobWriter *writer;
} TaskExecution;

static Status init_worker(WorkerContext *worker, const ArrayMap *shared_data, const char *results_path, Error *err)
{
    kernels_init();
    cpu_flush_denormals();
    g_autoptr(GPtrArray) declarations = model_declaration_array_new();
    TRY(records_read_table(&MODEL_DECLARATION_SCHEMA, shared_data, PATH_DECLARED, declarations, err));
    worker->registry = model_registry_new_from_declarations(worker->builtin_registry, declarations);
    worker->writer = job_writer_new(results_path);
    return STATUS_OK;
}

/* Makes the output directory of a program's `job` durable, and sets `*has_output` to whether it has one. */
static Status sync_output(const TaskExecution *task, const Job *job, bool *has_output, Error *err)
{
    bool keeps_output = task->request->keep_weights != KEEP_WEIGHTS_NONE;
    *has_output = false;
    return task->model->learner->writes_log
               ? job_files_sync_output(job->results_path, job->task_id, keeps_output, has_output, err)
               : STATUS_OK;
}

/* `save_status` is that of saving `job`. Its checkpoint is removed only after that has succeeded. */
static TaskStatus finish_task(const TaskExecution *task, const Job *job, Status save_status)
{
    if (save_status != STATUS_OK)
        return TASK_FATAL_ERROR;
    if (task->model->learner->writes_log)
        job_files_remove_checkpoint(job->results_path, job->task_id);
    return TASK_SUCCEEDED;
}

static TaskStatus train_artifact(const TaskExecution *task, Error *err)
{
    const SharedArtifact *artifact = task->model->artifact;
    ContentId id = job_spec_get_input_id(task->request->spec, artifact->name);
    g_autoptr(JobSpec) spec = shared_artifact_create_spec(task->model, task->request->spec);
    g_autoptr(Dataset) extended_dataset =
        transfer_extend_dataset(task->request->spec, task->model, task->dataset, task->shared_data);
    g_autoptr(Job) job =
        job_new(spec, task->model, extended_dataset ? extended_dataset : task->dataset, task->scope_data);
    job->results_path = task->request->results_path;
    job->task_id = id.text;
    g_autoptr(ArrayMap) arrays = array_map_new();
    bool has_output;
    if (artifact->train(job, arrays, err) != STATUS_OK || sync_output(task, job, &has_output, err) != STATUS_OK)
        return TASK_FAILED;
    return finish_task(task, job, job_writer_save_artifact(task->writer, id, arrays, err));
}

/* Adds the shared artifact of `job` to its shared data. It is validated because it may have been
   copied from a results file. */
static TaskStatus load_artifact(const TaskExecution *task, Job *job, Error *err)
{
    const SharedArtifact *artifact = task->model->artifact;
    ContentId id = job_spec_get_input_id(job->spec, artifact->name);
    g_autoptr(ArrayMap) arrays = array_map_new();
    if (job_writer_load_artifact(task->writer, id, arrays, err) != STATUS_OK)
        return TASK_FATAL_ERROR;
    if (artifact->validate && artifact->validate(job, arrays, err) != STATUS_OK) {
        error_add_prefix(err, "%s: invalid shared artifact: /%s", task->request->results_path,
                         shared_array_get_path(id, ""));
        return TASK_FAILED;
    }
    job_add_artifact(job, id, g_steal_pointer(&arrays));
    return TASK_SUCCEEDED;
}

static TaskStatus train_job(const TaskExecution *task, GString *reply, Error *err)
{
    const TaskRequest *request = task->request;
    g_autoptr(ArrayMap) arrays = array_map_new();
    g_autoptr(Job) job = job_new(request->spec, task->model, task->dataset, task->scope_data);
    job->results_path = request->results_path;
    job->task_id = request->spec->id.text;
    TaskStatus status = task->model->artifact ? load_artifact(task, job, err) : TASK_SUCCEEDED;
    if (status != TASK_SUCCEEDED)
        return status;
    g_autoptr(JobResult) result = job_result_new_from_spec(request->spec);
    bool has_output;
    if (transfer_execute_job(job, task->shared_data, result, arrays, err) != STATUS_OK ||
        sync_output(task, job, &has_output, err) != STATUS_OK)
        return TASK_FAILED;

    if (request->keep_weights == KEEP_WEIGHTS_NONE)
        array_map_remove_prefix(arrays, PATH_WEIGHTS "/");
    result->host = string_intern(g_get_host_name());
    result->kernel = string_intern_printf("%s/%s", kernels.name, blas_get_kernel_name());
    result->keep_weights = request->keep_weights;
    result->has_weights = has_output || array_map_has_prefix(arrays, PATH_WEIGHTS "/");
    task_reply_serialise_result(result, reply);
    return finish_task(task, job, job_writer_save_job(task->writer, result, arrays, err));
}

static TaskStatus execute_request(WorkerContext *worker, const ArrayMap *shared_data, const GString *request_bytes,
                                  GString *reply, Error *err)
{
    g_auto(TaskRequest) request = {};
    const Model *model;
    if (task_request_deserialise(request_bytes, &request, err) != STATUS_OK ||
        (!worker->registry && init_worker(worker, shared_data, request.results_path, err) != STATUS_OK) ||
        model_registry_resolve_model(worker->registry, request.spec->model, &model, err) != STATUS_OK)
        return TASK_FATAL_ERROR;
    if (request.kind == TASK_SKIP_JOB)
        return TASK_FAILED;
    g_autoptr(ArrayMap) scope_data =
        corpus_scope_open(shared_data, corpus_scope_get_prefix(job_spec_get_corpus(request.spec)));
    vector_pool_restore_job_table(request.spec, scope_data);
    g_autoptr(Dataset) dataset =
        dataset_new_from_shared_data(scope_data, job_spec_get_input_id(request.spec, DATASET_INPUT_NAME));
    TaskExecution task = {&request, model, dataset, shared_data, scope_data, worker->writer};
    return request.kind == TASK_TRAIN_ARTIFACT ? train_artifact(&task, err) : train_job(&task, reply, err);
}

TaskStatus handle_task_request(void *context, const ArrayMap *shared_data, const GString *request_bytes, GString *reply)
{
    Error err = {};
    TaskStatus status = execute_request(context, shared_data, request_bytes, reply, &err);
    if (status != TASK_SUCCEEDED)
        g_string_assign(reply, err.message);
    return status;
}

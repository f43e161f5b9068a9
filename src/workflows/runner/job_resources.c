#include "workflows/runner/job_resources.h"

/* Returns the declaration of the program that trains `model`, or nullptr. */
static const ModelDeclaration *find_program(const Model *model)
{
    const ModelDeclaration *declaration = model->components[0]->declaration;
    return declaration && string_list_get_count(declaration->command) ? declaration : nullptr;
}

/* Returns a TaskDemand for each model with jobs left to run, and appends those models to `models`. */
static GArray *list_demands(const SweepRun *run, GPtrArray *models)
{
    const Plan *plan = run->sweep->plan;
    GArray *demands = g_array_new(false, false, sizeof(TaskDemand));
    for (const PlannedJob *job = plan->jobs; job != plan->jobs + plan->job_count; job++) {
        const Model *model = job->configuration->model;
        const ModelDeclaration *program = find_program(model);
        ResourceRequest request =
            scheduler_register_request(run->scheduler, program ? program->resources : (ResourceRequest){});
        if (job->state == JOB_DONE || job->is_in_other_shard || job->is_dropped)
            continue;
        guint index;
        if (!g_ptr_array_find(models, model, &index)) {
            index = models->len;
            g_ptr_array_add(models, (void *)model);
            g_array_append_vals(demands, &(TaskDemand){.name = model->name, .request = request}, 1);
        }
        g_array_index(demands, TaskDemand, index).task_count++;
    }
    return demands;
}

Status job_resources_register_requests(const SweepRun *run, Error *err)
{
    if (!run->scheduled_jobs->len)
        return STATUS_OK;
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    g_autoptr(GArray) demands = list_demands(run, models);
    double max_grace_seconds = 0;
    for (size_t i = 0; i < demands->len; i++) {
        TaskDemand demand = g_array_index(demands, TaskDemand, i);
        const ModelDeclaration *declaration = find_program(models->pdata[i]);
        if (declaration && scheduler_check_request(run->scheduler, demand.request, err) != STATUS_OK)
            return INPUT_ERROR(err, "%s: %s: %s", declaration->location ? declaration->location : run->options->sweep,
                               demand.name, err->message);
        max_grace_seconds = MAX(max_grace_seconds, declaration ? declaration->grace_seconds : 0);
    }
    if (max_grace_seconds > 0)
        scheduler_reserve_grace_period(run->scheduler, max_grace_seconds);
    return STATUS_OK;
}

void job_resources_append_placement(const SweepRun *run, GString *text)
{
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    g_autoptr(GArray) demands = list_demands(run, models);
    bool has_declared_request = false, has_program = false;
    for (size_t i = 0; i < demands->len; i++) {
        has_declared_request |= g_array_index(demands, TaskDemand, i).request.is_declared;
        has_program |= find_program(models->pdata[i]) != nullptr;
    }
    if (has_declared_request)
        scheduler_append_placement(run->scheduler, demands, text);
    else if (has_program && scheduler_has_gpus(run->scheduler) && scheduler_get_worker_count(run->scheduler) > 1)
        g_string_append(text,
                        "No program requests a GPU, so concurrent jobs may use the same one. To give each job its "
                        "own, add \"resources: {gpus: 1}\" to its program.\n");
}

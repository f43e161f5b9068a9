#include "results/evaluation/selection.h"

#include <math.h>

/* Returns the finished jobs of the selected configurations, by fold and then seed. */
static GPtrArray *list_finished_jobs(const ModelSelection *selection)
{
    GPtrArray *jobs = g_ptr_array_new();
    for (size_t fold_index = 0; fold_index < selection->fold_count; fold_index++) {
        const ConfigurationRuns *selected = selection->selected[fold_index];
        for (size_t i = 0; selected && i < selected->finished_runs->len; i++)
            g_ptr_array_add(jobs, (void *)g_array_index(selected->finished_runs, SeedRun, i).job);
    }
    return jobs;
}

double selection_compute_dev_score(const ModelSelection *selection, SelectionScope scope)
{
    g_autoptr(GPtrArray) jobs =
        scope == SELECTION_COMPLETE_SEEDS ? g_ptr_array_ref(selection->jobs) : list_finished_jobs(selection);
    double sum = 0;
    for (size_t i = 0; i < jobs->len; i++)
        sum += test_group_get_dev_score(selection->system->group, jobs->pdata[i]);
    return sum / jobs->len;
}

const ModelSelection *selection_find_best_system(const GPtrArray *selections, const TestGroup *group,
                                                 SelectionScope scope)
{
    const ModelSelection *best = nullptr;
    double best_score = -INFINITY;
    size_t min_ablation_count = SIZE_MAX;
    for (size_t i = 0; i < selections->len; i++) {
        const ModelSelection *selection = selections->pdata[i];
        if (selection->system->group != group)
            continue;
        double score = selection_compute_dev_score(selection, scope); /* NaN without jobs */
        size_t ablation_count = string_list_get_count(selection->system->ablation_names);
        /* Ablations are never selected on dev. */
        if (!isnan(score) &&
            (ablation_count < min_ablation_count || (ablation_count == min_ablation_count && score > best_score))) {
            min_ablation_count = ablation_count;
            best = selection;
            best_score = score;
        }
    }
    return best;
}

GPtrArray *selection_list_best_system_jobs(const EvaluationInput *input, const GPtrArray *plan)
{
    g_autoptr(RunIndex) index = run_index_new(input, plan);
    g_autoptr(GPtrArray) selections = g_ptr_array_new_with_free_func((GDestroyNotify)model_selection_free);
    for (size_t i = 0; i < index->systems->len; i++) {
        const System *system = index->systems->pdata[i];
        g_ptr_array_add(selections, model_selection_new(system, system->configurations, nullptr));
    }
    GPtrArray *jobs_by_group = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < index->groups->len; i++) {
        if (((const TestGroup *)index->groups->pdata[i])->is_transfer) /* it has the same jobs as another group */
            continue;
        const ModelSelection *best =
            selection_find_best_system(selections, index->groups->pdata[i], SELECTION_FINISHED_JOBS);
        if (best)
            g_ptr_array_add(jobs_by_group, list_finished_jobs(best));
    }
    return jobs_by_group;
}

const JobResult *selection_find_best_job(const GPtrArray *jobs)
{
    const JobResult *best = nullptr;
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i];
        if (!best || job->dev_f1 > best->dev_f1)
            best = job;
    }
    return best;
}

double selection_compute_mean_dev_f1(const GPtrArray *jobs)
{
    double sum = 0;
    for (size_t i = 0; i < jobs->len; i++)
        sum += ((const JobResult *)jobs->pdata[i])->dev_f1;
    return sum / jobs->len;
}

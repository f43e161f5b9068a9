/* The summary tables of F1 as a function of a numeric axis, and of the number of training runs. */
#include "core/schema/hdf5_paths.h"
#include "math/stats/sample.h"
#include "models/training/job_scores.h"
#include "results/evaluation/setting_values.h"
#include "results/evaluation/summary_tables.h"

/* Returns whether a job's stored test score is that of its seed in `group`, so that no predictions are needed. */
static bool has_stored_scores(const TestGroup *group)
{
    return !group->test_set.fold_count && !group->is_transfer;
}

static Metrics compute_seed_test_metrics(const ModelSelection *selection, size_t seed_index)
{
    const TestSet *test_set = &selection->system->group->test_set;
    const JobResult *job = model_selection_get_job(selection, seed_index, 0);
    if (has_stored_scores(selection->system->group))
        return (Metrics){job->test_f1, job->test_precision, job->test_recall, job->test_accuracy};
    ClassCounts counts[MAX_CLASSES];
    model_selection_count_predictions(selection, seed_index, counts);
    return metrics_compute_from_counts(&test_set->task, counts);
}

/* Returns the name of `system` without `axis_name`, which identifies one curve. */
static const char *format_curve_name(const System *system, const char *axis_name)
{
    g_autoptr(Row) other_settings = row_new();
    for (size_t i = 0; i < system->fixed_settings->field_count; i++)
        if (!g_str_equal(system->fixed_settings->fields[i].name, axis_name))
            row_append_field(other_settings, system->fixed_settings->fields[i]);
    return setting_values_qualify_name(system->model_name, other_settings);
}

static void add_dimension_point(Rows *rows, const ModelSelection *selection, const char *axis_name)
{
    size_t seed_count = selection->seeds->len;
    g_autofree Metrics *test_metrics = g_new(Metrics, seed_count);
    g_autofree double *dev_scores = g_new(double, seed_count);
    for (size_t seed_index = 0; seed_index < seed_count; seed_index++) {
        test_metrics[seed_index] = compute_seed_test_metrics(selection, seed_index);
        dev_scores[seed_index] = model_selection_compute_seed_dev_f1(selection, seed_index);
    }
    Row *row = summary_tables_add_system_row(rows, selection->system, format_curve_name(selection->system, axis_name));
    row_set_string(row, "setting", axis_name);
    row_set_value(row, "value", row_get_value(selection->fixed_settings, axis_name));
    row_set_integer(row, "seeds", (int64_t)model_selection_get_run_count(selection));
    row_set_string(row, "missing", model_selection_format_missing_seeds(selection));
    row_set_double(row, "dev_f1", sample_compute_mean(dev_scores, seed_count));
    summary_tables_set_score_statistics(row, test_metrics, model_selection_get_run_count(selection));
}

/* `a` and `b` point to ConfigurationRuns pointers. */
static int compare_by_axis_value(const void *a, const void *b, void *axis_name)
{
    return value_compare(job_spec_get_setting((*(ConfigurationRuns *const *)a)->spec, axis_name),
                         job_spec_get_setting((*(ConfigurationRuns *const *)b)->spec, axis_name));
}

/* Adds one row for each value of the axis, at which the other settings are selected on dev among the finalists. */
static Status add_dimension_curve(Rows *rows, const System *system, const char *axis_name, PredictionCache *cache,
                                  Error *err)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, system->configurations, nullptr, nullptr);
    g_ptr_array_sort_with_data(sorted, compare_by_axis_value, (void *)axis_name);
    void **configurations = sorted->pdata;
    for (size_t start = 0, end = 0; start < sorted->len; start = end) {
        g_autoptr(GPtrArray) finalists = g_ptr_array_new();
        for (; end < sorted->len &&
               !compare_by_axis_value(configurations + start, configurations + end, (void *)axis_name);
             end++)
            if (!((const ConfigurationRuns *)configurations[end])->is_dropped)
                g_ptr_array_add(finalists, configurations[end]);
        g_autoptr(Row) required_settings = row_new();
        const JobSpec *spec = ((const ConfigurationRuns *)configurations[start])->spec;
        row_set_value(required_settings, axis_name, job_spec_get_setting(spec, axis_name));
        g_autoptr(ModelSelection) selection = model_selection_new(system, finalists, required_settings);
        if (!selection || !selection->seeds->len)
            continue;
        if (!has_stored_scores(system->group))
            TRY(prediction_cache_load_selection(cache, selection, err));
        add_dimension_point(rows, selection, axis_name);
    }
    return STATUS_OK;
}

/* Returns the minimum number of finished seeds among the configurations of `system` that have any. */
static size_t find_min_finished_count(const System *system)
{
    size_t min_count = SIZE_MAX;
    for (size_t i = 0; i < system->configurations->len; i++) {
        size_t finished_count = ((const ConfigurationRuns *)system->configurations->pdata[i])->finished_runs->len;
        if (finished_count)
            min_count = MIN(min_count, finished_count);
    }
    return min_count;
}

/* Returns the sorted dev scores (a GArray of double) of each fold that has a finished job. Every configuration
   contributes the same number of seeds; otherwise the finalists of racing would be overrepresented. */
static GPtrArray *collect_dev_scores_by_fold(const System *system)
{
    size_t seed_count = find_min_finished_count(system);
    GPtrArray *scores_by_fold = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t fold_index = 0; fold_index < MAX(system->group->test_set.fold_count, 1); fold_index++) {
        g_autoptr(GArray) scores = g_array_new(false, false, sizeof(double));
        for (size_t i = 0; i < system->configurations->len; i++) {
            const ConfigurationRuns *configuration = system->configurations->pdata[i];
            if ((size_t)configuration->spec->fold_index != fold_index || !configuration->finished_runs->len)
                continue;
            for (size_t seed_index = 0; seed_index < seed_count; seed_index++) {
                const JobResult *job = g_array_index(configuration->finished_runs, SeedRun, seed_index).job;
                if (job_result_has_dev_predictions(job))
                    g_array_append_val(scores, job->dev_f1);
            }
        }
        if (!scores->len)
            continue;
        sample_sort_values((double *)scores->data, scores->len);
        g_ptr_array_add(scores_by_fold, g_steal_pointer(&scores));
    }
    return scores_by_fold;
}

/* Adds the expected maximum dev F1 for every run count up to 20, then in steps of about 10%, ending at the maximum. */
static void add_budget_curve(Rows *rows, const System *system)
{
    g_autoptr(GPtrArray) scores_by_fold = collect_dev_scores_by_fold(system);
    size_t max_run_count = scores_by_fold->len ? SIZE_MAX : 0;
    for (size_t i = 0; i < scores_by_fold->len; i++)
        max_run_count = MIN(max_run_count, ((const GArray *)scores_by_fold->pdata[i])->len);
    for (size_t run_count = 1; run_count <= max_run_count;
         run_count = MAX(run_count + 1, MIN(run_count + run_count / 10, max_run_count))) {
        double sum = 0;
        for (size_t i = 0; i < scores_by_fold->len; i++) {
            const GArray *scores = scores_by_fold->pdata[i];
            sum += sample_compute_expected_max((const double *)scores->data, scores->len, run_count);
        }
        Row *row = summary_tables_add_system_row(rows, system, system->name);
        row_set_integer(row, "runs", (int64_t)run_count);
        row_set_double(row, "dev_f1", sum / scores_by_fold->len);
    }
}

/* Returns whether the values of `axis_name` in the systems of `group` are numbers, and not booleans. */
static bool is_numeric_axis(const TestGroup *group, const char *axis_name)
{
    for (size_t i = 0; i < group->systems->len; i++) {
        const System *system = group->systems->pdata[i];
        for (size_t k = 0; k < system->configurations->len && string_list_contains(system->axis_names, axis_name);
             k++) {
            Value value =
                job_spec_get_setting(((const ConfigurationRuns *)system->configurations->pdata[k])->spec, axis_name);
            if (value.type == VALUE_STRING)
                return false;
            if (value.type == VALUE_DOUBLE || (value.integer != 0 && value.integer != 1))
                return true;
        }
    }
    return false;
}

Status summary_tables_add_curves(ArrayMap *tables, const RunIndex *index, PredictionCache *cache, Error *err)
{
    g_autoptr(GPtrArray) dimension_rows = rows_new(), curve_rows = rows_new(), budget_rows = rows_new();
    for (size_t i = 0; i < index->systems->len; i++) {
        const System *system = index->systems->pdata[i];
        for (StringList axis_name = system->axis_names; *axis_name; axis_name++)
            if (g_str_has_suffix(*axis_name, "_dim"))
                TRY(add_dimension_curve(dimension_rows, system, *axis_name, cache, err));
            else if (is_numeric_axis(system->group, *axis_name))
                TRY(add_dimension_curve(curve_rows, system, *axis_name, cache, err));
        if (!system->group->is_transfer)
            add_budget_curve(budget_rows, system);
    }
    array_map_put_rows(tables, PATH_SUMMARY "/dimensions", dimension_rows);
    array_map_put_rows(tables, PATH_SUMMARY "/curves", curve_rows);
    array_map_put_rows(tables, PATH_SUMMARY "/budget", budget_rows);
    return STATUS_OK;
}

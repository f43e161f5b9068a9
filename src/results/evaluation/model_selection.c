#include "results/evaluation/model_selection.h"

#include <string.h>

#include "math/stats/sample.h"
#include "results/evaluation/setting_values.h"

static double compute_mean_dev_score(const TestGroup *group, const ConfigurationRuns *configuration)
{
    double sum = 0;
    for (size_t i = 0; i < configuration->finished_runs->len; i++)
        sum += test_group_get_dev_score(group, g_array_index(configuration->finished_runs, SeedRun, i).job);
    return sum / configuration->finished_runs->len;
}

/* The dev score decides only between configurations with equally many seeds: a mean over fewer seeds has a higher
   variance, so it would be the maximum too often. `best` may be nullptr. */
static bool is_preferred(const TestGroup *group, const ConfigurationRuns *candidate, const ConfigurationRuns *best)
{
    size_t run_count = candidate->finished_runs->len;
    if (!run_count || !best)
        return run_count > 0;
    if (candidate->is_dropped != best->is_dropped)
        return best->is_dropped;
    if (run_count != best->finished_runs->len)
        return run_count > best->finished_runs->len;
    return sample_get_sign(compute_mean_dev_score(group, candidate) - compute_mean_dev_score(group, best)) > 0;
}

static void select_configurations(ModelSelection *selection, const GPtrArray *candidates, const Row *required_settings)
{
    g_autofree size_t *candidate_counts = g_new0(size_t, selection->fold_count);
    g_autofree size_t *finalist_counts = g_new0(size_t, selection->fold_count);
    for (size_t i = 0; i < candidates->len; i++) {
        const ConfigurationRuns *candidate = candidates->pdata[i];
        if (!setting_values_match_job(required_settings, candidate->spec))
            continue;
        size_t fold_index = (size_t)candidate->spec->fold_index;
        candidate_counts[fold_index]++;
        finalist_counts[fold_index] += !candidate->is_dropped;
        selection->candidate_count = MAX(selection->candidate_count, candidate_counts[fold_index]);
        selection->finalist_count = MAX(selection->finalist_count, finalist_counts[fold_index]);
        seed_set_add_all(selection->planned_seeds, candidate->planned_seeds);
        if (is_preferred(selection->system->group, candidate, selection->selected[fold_index]))
            selection->selected[fold_index] = candidate;
    }
    /* A dropped configuration is selected only if `required_settings` excludes every finalist. */
    for (size_t fold_index = 0; fold_index < selection->fold_count; fold_index++) {
        const ConfigurationRuns *selected = selection->selected[fold_index];
        if (finalist_counts[fold_index] && selected && selected->is_dropped)
            selection->selected[fold_index] = nullptr;
    }
}

/* Fills selection->seeds and selection->jobs. */
static void collect_complete_seeds(ModelSelection *selection)
{
    size_t fold_count = selection->fold_count, planned_count = selection->planned_seeds->len;
    g_autofree const JobResult **jobs = g_new0(const JobResult *, (planned_count * fold_count)); /* (seeds, folds) */
    for (size_t fold_index = 0; fold_index < fold_count; fold_index++) {
        const ConfigurationRuns *selected = selection->selected[fold_index];
        for (size_t i = 0; selected && i < selected->finished_runs->len; i++) {
            SeedRun run = g_array_index(selected->finished_runs, SeedRun, i);
            jobs[seed_set_find_index(selection->planned_seeds, run.seed) * fold_count + fold_index] = run.job;
        }
    }
    for (size_t seed_index = 0; seed_index < planned_count; seed_index++) {
        const JobResult **seed_jobs = jobs + seed_index * fold_count;
        size_t finished_count = 0;
        while (finished_count < fold_count && seed_jobs[finished_count])
            finished_count++;
        if (finished_count < fold_count)
            continue;
        seed_set_add_seed(selection->seeds, seed_set_get_seed(selection->planned_seeds, seed_index));
        for (size_t fold_index = 0; fold_index < fold_count; fold_index++)
            g_ptr_array_add(selection->jobs, (void *)seed_jobs[fold_index]);
    }
}

ModelSelection *model_selection_new(const System *system, const GPtrArray *candidates, const Row *required_settings)
{
    size_t fold_count = MAX(system->group->training_fold_count, 1);
    g_autoptr(ModelSelection) selection = g_new(ModelSelection, 1);
    *selection = (ModelSelection){.system = system,
                                  .fixed_settings = row_copy(system->fixed_settings),
                                  .fold_count = fold_count,
                                  .selected = g_new0(const ConfigurationRuns *, fold_count),
                                  .planned_seeds = seed_set_new(),
                                  .seeds = seed_set_new(),
                                  .jobs = g_ptr_array_new()};
    select_configurations(selection, candidates, required_settings);
    if (!selection->candidate_count)
        return nullptr;
    for (StringList axis_name = system->axis_names; *axis_name; axis_name++) {
        const Value *value = row_find_value(required_settings, *axis_name);
        if (value)
            row_set_value(selection->fixed_settings, *axis_name, *value);
    }
    selection->name = setting_values_qualify_name(system->model_name, selection->fixed_settings);
    collect_complete_seeds(selection);
    return g_steal_pointer(&selection);
}

void model_selection_free(ModelSelection *selection)
{
    if (!selection)
        return;
    row_free(selection->fixed_settings);
    g_array_unref(selection->planned_seeds);
    g_array_unref(selection->seeds);
    g_ptr_array_unref(selection->jobs);
    g_free(selection->selected);
    g_free(selection->predicted_classes);
    g_free(selection);
}

const char *model_selection_format_settings(const ModelSelection *selection)
{
    g_autoptr(Row) fold_counts = row_new(); /* by formatted configuration */
    for (size_t fold_index = 0; fold_index < selection->fold_count; fold_index++) {
        if (!selection->selected[fold_index])
            continue;
        const char *values = system_format_axis_values(selection->system, selection->selected[fold_index]->spec);
        row_set_integer(fold_counts, values, row_find_integer(fold_counts, values, 0) + 1);
    }
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < fold_counts->field_count; i++) {
        size_t fold_count = (size_t)fold_counts->fields[i].value.integer;
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", fold_counts->fields[i].name);
        if (fold_counts->field_count > 1)
            g_string_append_printf(text, " (%zu fold%s)", fold_count, string_get_plural_suffix(fold_count));
    }
    return string_intern(text->str);
}

const char *model_selection_format_missing_seeds(const ModelSelection *selection)
{
    g_autoptr(GArray) missing_seeds = seed_set_compute_difference(selection->planned_seeds, selection->seeds);
    return seed_set_format_text(missing_seeds);
}

double model_selection_compute_seed_dev_f1(const ModelSelection *selection, size_t seed_index)
{
    double sum = 0;
    for (size_t fold_index = 0; fold_index < selection->fold_count; fold_index++)
        sum += model_selection_get_job(selection, seed_index, fold_index)->dev_f1;
    return sum / (double)selection->fold_count;
}

double model_selection_compute_mean_dev_f1(const ModelSelection *selection)
{
    double sum = 0;
    for (size_t seed_index = 0; seed_index < selection->seeds->len; seed_index++)
        sum += model_selection_compute_seed_dev_f1(selection, seed_index);
    return sum / selection->seeds->len;
}

void model_selection_count_subset(const ModelSelection *selection, size_t seed_index, const bool *is_included,
                                  ClassCounts *counts)
{
    const TestSet *test_set = &selection->system->group->test_set;
    const uint8_t *predicted_classes = selection->predicted_classes[seed_index];
    memset(counts, 0, test_set->task.class_count * sizeof *counts);
    for (size_t i = 0; i < test_set->example_count; i++)
        if (!is_included || is_included[i])
            class_counts_add_example(counts, test_set->labels[i], predicted_classes[i]);
}

void model_selection_count_predictions(const ModelSelection *selection, size_t seed_index, ClassCounts *counts)
{
    model_selection_count_subset(selection, seed_index, nullptr, counts);
}

SeedSet *model_selections_find_common_seeds(const ModelSelection *const *selections, size_t selection_count)
{
    SeedSet *seeds = g_array_copy(selections[0]->seeds);
    for (size_t i = 1; i < selection_count; i++) {
        g_autoptr(GArray) earlier_seeds = seeds;
        seeds = seed_set_compute_intersection(earlier_seeds, selections[i]->seeds);
    }
    return seeds;
}

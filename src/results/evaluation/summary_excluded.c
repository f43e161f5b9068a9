/* The summary table of the finished jobs that the latest sweep does not include. */
#include "core/schema/hdf5_paths.h"
#include "results/evaluation/summary_tables.h"

/* The excluded jobs of one model that have one reason. */
typedef struct ExcludedJobs {
    const char *model_name, *reason;
    size_t job_count;
    SeedSet *seeds;
} ExcludedJobs;

/* `planned_names` contains the configuration ids and the models of the plan. */
static const char *get_exclusion_reason(GHashTable *first_job_by_corpus, GHashTable *planned_names, const JobSpec *spec)
{
    const char *corpus = job_spec_get_corpus(spec);
    const JobSpec *first_job = g_hash_table_lookup(first_job_by_corpus, corpus);
    if (!first_job)
        return "corpus";
    if (!job_spec_has_same_folds(spec, first_job))
        return "folds";
    if (!g_hash_table_contains(planned_names, spec->model))
        return "model";
    bool has_planned_configuration =
        *spec->configuration_id.text && g_hash_table_contains(planned_names, spec->configuration_id.text);
    return has_planned_configuration ? "seed" : "settings";
}

static void add_job(GArray *groups, const JobSpec *spec, const char *reason)
{
    size_t index = 0;
    for (; index < groups->len; index++) {
        const ExcludedJobs *group = &g_array_index(groups, ExcludedJobs, index);
        if (g_str_equal(group->model_name, spec->model) && g_str_equal(group->reason, reason))
            break;
    }
    if (index == groups->len)
        g_array_append_vals(groups, &(ExcludedJobs){spec->model, reason, 0, seed_set_new()}, 1);
    ExcludedJobs *group = &g_array_index(groups, ExcludedJobs, index);
    group->job_count++;
    seed_set_add_seed(group->seeds, spec->seed);
}

static int compare_by_model(const void *a, const void *b)
{
    const ExcludedJobs *x = a, *y = b;
    int order = g_strcmp0(x->model_name, y->model_name);
    return order ? order : g_strcmp0(x->reason, y->reason);
}

void summary_tables_add_excluded(ArrayMap *tables, const EvaluationInput *input)
{
    g_autoptr(GHashTable) planned_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) planned_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) first_job_by_corpus = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < input->plan->len; i++) {
        JobSpec *spec = &((PlanEntry *)input->plan->pdata[i])->spec;
        if (!g_hash_table_contains(first_job_by_corpus, job_spec_get_corpus(spec)))
            g_hash_table_insert(first_job_by_corpus, (void *)job_spec_get_corpus(spec), spec);
        g_hash_table_add(planned_ids, spec->id.text);
        g_hash_table_add(planned_names, (void *)spec->model);
    }
    for (size_t i = 0; i < input->jobs->len; i++) { /* the plan stores no configuration ids */
        JobSpec *spec = &((JobResult *)input->jobs->pdata[i])->spec;
        if (g_hash_table_contains(planned_ids, spec->id.text))
            g_hash_table_add(planned_names, spec->configuration_id.text);
    }
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(ExcludedJobs));
    for (size_t i = 0; input->plan->len && i < input->jobs->len; i++) {
        const JobSpec *spec = &((const JobResult *)input->jobs->pdata[i])->spec;
        if (!g_hash_table_contains(planned_ids, spec->id.text))
            add_job(groups, spec, get_exclusion_reason(first_job_by_corpus, planned_names, spec));
    }
    g_array_sort(groups, compare_by_model);
    g_autoptr(GPtrArray) rows = rows_new();
    for (size_t i = 0; i < groups->len; i++) {
        const ExcludedJobs *group = &g_array_index(groups, ExcludedJobs, i);
        Row *row = rows_add_row(rows);
        row_set_string(row, "model", group->model_name);
        row_set_string(row, "reason", group->reason);
        row_set_integer(row, "jobs", (int64_t)group->job_count);
        row_set_string(row, "seed_list", seed_set_format_text(group->seeds));
        g_array_unref(group->seeds);
    }
    array_map_put_rows(tables, PATH_SUMMARY "/excluded", rows);
}

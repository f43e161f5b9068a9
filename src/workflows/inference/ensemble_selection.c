/* Selects the jobs of each ensemble. Only dev scores are read. */
#include <string.h>

#include "results/evaluation/model_filter.h"
#include "results/evaluation/selection.h"
#include "workflows/inference/ensemble.h"

/* The conditions that a selected job must meet. A nullptr member allows any value. */
typedef struct EnsembleCriteria {
    const char *relation;
    const char *required_component;
    const ModelFilter *model_filter;
} EnsembleCriteria;

static void free_ensemble(void *pointer)
{
    Ensemble *ensemble = pointer;
    g_ptr_array_unref(ensemble->jobs);
    g_free(ensemble);
}

/* Adds `job` to the ensemble of its relation, which is created if necessary, unless it is already there. */
static void add_job(GPtrArray *ensembles, const JobResult *job)
{
    Ensemble *ensemble = nullptr;
    for (size_t i = 0; !ensemble && i < ensembles->len; i++)
        if (strcmp(((Ensemble *)ensembles->pdata[i])->relation, job->spec.relation) == 0)
            ensemble = ensembles->pdata[i];
    if (!ensemble) {
        ensemble = g_new(Ensemble, 1);
        *ensemble = (Ensemble){.relation = job->spec.relation, .jobs = g_ptr_array_new()};
        g_ptr_array_add(ensembles, ensemble);
    }
    if (!g_ptr_array_find(ensemble->jobs, job, nullptr))
        g_ptr_array_add(ensemble->jobs, (JobResult *)job);
}

/* Sets `*relation` to the stored spelling of `input`. */
static Status resolve_relation(const ModelLoader *loader, const char *input, const char **relation, Error *err)
{
    const GPtrArray *jobs = result_store_get_jobs(loader->store);
    g_autoptr(Vocabulary) relations = vocabulary_new();
    for (size_t i = 0; i < jobs->len; i++)
        vocabulary_add_word(relations, ((const JobResult *)jobs->pdata[i])->spec.relation);
    *relation = string_intern(string_find_nearest(input, vocabulary_get_words(relations)));
    if (g_ascii_strcasecmp(input, *relation) != 0)
        return INPUT_ERROR(err, "%s: no job has the relation \"%s\"; did you mean \"%s\"?", loader->path, input,
                           *relation);
    return STATUS_OK;
}

static bool is_matching_job(const EnsembleCriteria *criteria, const JobResult *job)
{
    if (criteria->relation && strcmp(criteria->relation, job->spec.relation) != 0)
        return false;
    if (!model_filter_matches_job(criteria->model_filter, &job->spec))
        return false;
    return !criteria->required_component ||
           string_list_contains(string_list_split(job->spec.model, "+"), criteria->required_component);
}

/* `subject` describes what the user selected, of which `job` is an example. */
static Status reject_missing_weights(const ModelLoader *loader, const JobResult *job, const char *subject, Error *err)
{
    if (job->keep_weights == KEEP_WEIGHTS_ALL)
        return INPUT_ERROR(err,
                           "%s: %s has no weights, because a merge dropped them or its model (%s) is external; select "
                           "another, or use the file that the run wrote",
                           loader->path, subject, job->spec.model);
    bool has_best_weights = job->keep_weights == KEEP_WEIGHTS_BEST;
    return INPUT_ERROR(err,
                       "%s: %s has no weights (keep_weights was %s); run the sweep with a new --out and --set "
                       "keep_weights=%s",
                       loader->path, subject, has_best_weights ? "best" : "none", has_best_weights ? "all" : "best");
}

/* Adds the job `id` and, if `averages_seeds`, the other seeds of its configuration that have weights. */
static Status add_job_by_id(const ModelLoader *loader, const EnsembleCriteria *criteria, const char *id,
                            bool averages_seeds, GPtrArray *ensembles, Error *err)
{
    const JobResult *job = result_store_find_job(loader->store, job_id_from_string(id));
    if (!job)
        return INPUT_ERROR(err, "%s: no finished job has the id \"%s\"; /jobs/id lists the ids", loader->path, id);
    if (!is_matching_job(criteria, job))
        return INPUT_ERROR(err,
                           "%s: job %s has the model %s and the relation %s, which do not match this command or its "
                           "options; specify another job",
                           loader->path, id, job->spec.model, job->spec.relation);
    if (!g_str_equal(job_spec_get_corpus(&job->spec), loader->corpus))
        return INPUT_ERROR(err, "%s: job %s was trained on the corpus \"%s\", not \"%s\"; specify jobs of one corpus",
                           loader->path, id, job_spec_get_corpus(&job->spec), loader->corpus);
    if (!job->has_weights)
        return reject_missing_weights(loader, job, string_intern_printf("job %s", id), err);
    add_job(ensembles, job);
    const GPtrArray *jobs = result_store_get_jobs(loader->store);
    for (size_t i = 0; averages_seeds && i < jobs->len; i++) {
        const JobResult *other = jobs->pdata[i];
        if (other->has_weights && content_id_is_equal(other->spec.configuration_id, job->spec.configuration_id))
            add_job(ensembles, other);
    }
    return STATUS_OK;
}

/* Returns the finished job of `entry` if it meets `criteria`, and otherwise nullptr. */
static const JobResult *find_matching_job(const ModelLoader *loader, const EnsembleCriteria *criteria,
                                          const PlanEntry *entry)
{
    const JobResult *job = result_store_find_job(loader->store, entry->spec.id);
    return job && g_str_equal(job_spec_get_corpus(&entry->spec), loader->corpus) && is_matching_job(criteria, job)
               ? job
               : nullptr;
}

/* Returns the entries of `plan` whose jobs meet `criteria` and whose configuration has weights for some seed. The dev
   scores of all its seeds then count. Sets `*job_without_weights` to a matching job that was excluded, if any. */
static GPtrArray *list_eligible_entries(const ModelLoader *loader, const EnsembleCriteria *criteria,
                                        const GPtrArray *plan, const JobResult **job_without_weights)
{
    g_autoptr(GHashTable) configurations_with_weights = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < plan->len; i++) {
        const JobResult *job = find_matching_job(loader, criteria, plan->pdata[i]);
        if (job && job->has_weights)
            g_hash_table_add(configurations_with_weights, (char *)job->spec.configuration_id.text);
    }
    GPtrArray *entries = g_ptr_array_new();
    for (size_t i = 0; i < plan->len; i++) {
        const JobResult *job = find_matching_job(loader, criteria, plan->pdata[i]);
        if (job && g_hash_table_contains(configurations_with_weights, job->spec.configuration_id.text))
            g_ptr_array_add(entries, plan->pdata[i]);
        else if (job)
            *job_without_weights = job;
    }
    return entries;
}

/* Adds those of `jobs` that have weights if `averages_seeds`, and otherwise only the best of them. */
static void add_jobs_with_weights(GPtrArray *ensembles, const GPtrArray *jobs, bool averages_seeds)
{
    g_autoptr(GPtrArray) jobs_with_weights = g_ptr_array_new();
    for (size_t i = 0; i < jobs->len; i++)
        if (((const JobResult *)jobs->pdata[i])->has_weights)
            g_ptr_array_add(jobs_with_weights, jobs->pdata[i]);
    const JobResult *best_job = selection_find_best_job(jobs_with_weights);
    for (size_t i = 0; i < jobs_with_weights->len; i++)
        if (averages_seeds || jobs_with_weights->pdata[i] == best_job)
            add_job(ensembles, jobs_with_weights->pdata[i]);
}

/* Adds, for each relation, the jobs of the system with the best dev F1 among those that meet `criteria`. */
static Status add_best_jobs(const ModelLoader *loader, const EvaluationInput *input, const EnsembleCriteria *criteria,
                            bool averages_seeds, GPtrArray *ensembles, Error *err)
{
    const JobResult *job_without_weights = nullptr;
    g_autoptr(GPtrArray) entries = list_eligible_entries(loader, criteria, input->plan, &job_without_weights);
    if (!entries->len && job_without_weights) {
        bool is_filtered = criteria->relation || criteria->required_component || criteria->model_filter->model_name;
        return reject_missing_weights(loader, job_without_weights, is_filtered ? "the requested model" : "the sweep",
                                      err);
    }
    g_autoptr(GPtrArray) jobs_by_relation = selection_list_best_system_jobs(input, entries);
    for (size_t i = 0; i < jobs_by_relation->len; i++)
        add_jobs_with_weights(ensembles, jobs_by_relation->pdata[i], averages_seeds);
    if (!ensembles->len) {
        const char *component = criteria->required_component;
        return INPUT_ERROR(err,
                           "%s: the latest sweep has no finished job of the requested model and relation%s%s; see "
                           "\"discosweep report\", or specify a job of an earlier sweep with --job",
                           loader->path, component ? " with the component " : "", component ? component : "");
    }
    return STATUS_OK;
}

Status ensembles_select(ModelLoader *loader, const DiscosweepChoice *choice, const char *required_component,
                        GPtrArray **ensembles, Error *err)
{
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(loader->store, loader->registry, &input, err));
    g_auto(ModelFilter) model_filter = {};
    EnsembleCriteria criteria = {.required_component = required_component, .model_filter = &model_filter};
    if (choice->relation)
        TRY(resolve_relation(loader, choice->relation, &criteria.relation, err));
    if (choice->model)
        TRY(model_filter_parse_text(input, choice->model, &model_filter, err));

    g_autoptr(GPtrArray) selected = g_ptr_array_new_with_free_func(free_ensemble);
    for (const char *const *id = choice->jobs; id && *id; id++)
        TRY(add_job_by_id(loader, &criteria, *id, choice->mean, selected, err));
    if (!selected->len)
        TRY(add_best_jobs(loader, input, &criteria, choice->mean, selected, err));
    *ensembles = g_steal_pointer(&selected);
    return STATUS_OK;
}

#include "results/evaluation/rescoring.h"

#include "core/schema/hdf5_paths.h"
#include "models/training/job_scores.h"

typedef struct Rescorer {
    ResultStore *store;
    GHashTable *labels_by_key; /* owned Label arrays, by "CORPUS/TABLE/RELATION" */
} Rescorer;

static void rescorer_clear(Rescorer *rescorer)
{
    g_clear_pointer(&rescorer->labels_by_key, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rescorer, rescorer_clear)

static ClassificationTask create_task(const Rescorer *rescorer, const JobResult *job)
{
    if (g_str_equal(job->spec.relation, "all")) {
        StringList classes =
            sweep_record_get_classes(result_store_get_sweep(rescorer->store), job_spec_get_corpus(&job->spec));
        return (ClassificationTask){.class_names = classes,
                                    .class_count = MIN(string_list_get_count(classes), MAX_CLASSES)};
    }
    return (ClassificationTask){string_list_intern(STRING_LIST(job->spec.relation)), 2, .is_binary = true};
}

/* Returns the label of each row of examples/`table_name` for the relation of `job`, or nullptr without that table. */
static const Label *get_labels(Rescorer *rescorer, const JobResult *job, const char *table_name)
{
    if (!rescorer->labels_by_key)
        rescorer->labels_by_key = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    const char *corpus = job_spec_get_corpus(&job->spec);
    const char *key = string_intern_printf("%s/%s/%s", corpus, table_name, job->spec.relation);
    Label *labels = g_hash_table_lookup(rescorer->labels_by_key, key);
    const Array *senses =
        sweep_record_find_examples(result_store_get_sweep(rescorer->store), corpus, table_name, "sense");
    if (labels || !senses)
        return labels;
    ClassificationTask task = create_task(rescorer, job);
    labels = g_new(Label, senses->row_count + 1); /* never nullptr */
    for (size_t i = 0; i < senses->row_count; i++)
        labels[i] = classification_task_get_label(&task, array_get_string(senses, i));
    g_hash_table_insert(rescorer->labels_by_key, (void *)key, labels);
    return labels;
}

/* Sets `*predictions` to those of `job` on `split_name`. They are valid while `arrays` and `rescorer` are.
 */
static Status read_split(Rescorer *rescorer, const JobResult *job, const char *split_name, ArrayMap *arrays,
                         SplitPredictions *predictions, Error *err)
{
    const Label *labels = get_labels(rescorer, job, job->spec.fold_count ? "all" : split_name);
    if (!labels)
        return INPUT_ERROR(err,
                           "%s: /%s%s is missing, so job %s cannot be scored; restore the file "
                           "from a copy",
                           result_store_get_path(rescorer->store),
                           corpus_get_examples_prefix(job_spec_get_corpus(&job->spec)), split_name, job->spec.id.text);
    TRY(result_store_read_predictions(rescorer->store, job, split_name, arrays, err));
    const Array *probabilities = array_map_find_array(arrays, PATH_PREDICTIONS "/%s", split_name);
    *predictions = (SplitPredictions){labels, probabilities->data, probabilities->row_count};
    if (!job->spec.fold_count)
        return STATUS_OK;
    const uint32_t *example_indices = array_map_get_data(arrays, PATH_EXAMPLE_INDICES "/%s", split_name);
    Label *fold_labels = g_new(Label, probabilities->row_count);
    for (size_t i = 0; i < probabilities->row_count; i++)
        fold_labels[i] = labels[example_indices[i]];
    array_map_take_ownership(arrays, fold_labels, g_free);
    predictions->labels = fold_labels;
    return STATUS_OK;
}

static ThresholdRule get_rule(const ResultStore *store)
{
    return threshold_rule_apply_default(result_store_get_sweep(store)->metadata->threshold_rule);
}

static Status apply_threshold_rule(Rescorer *rescorer, JobResult *job, Error *err)
{
    ThresholdRule rule = get_rule(rescorer->store);
    if (job->threshold_rule.kind == rule.kind && job->threshold_rule.value == rule.value)
        return STATUS_OK;
    job->training_dev_f1 = job_result_get_training_dev_f1(job);
    if (g_str_equal(job->spec.relation, "all")) {
        job->threshold_rule = rule;
        return STATUS_OK;
    }
    g_autoptr(ArrayMap) dev_arrays = array_map_new(), test_arrays = array_map_new();
    SplitPredictions dev = {}, test;
    if (job_result_has_dev_predictions(job))
        TRY(read_split(rescorer, job, "dev", dev_arrays, &dev, err));
    TRY(read_split(rescorer, job, "test", test_arrays, &test, err));
    ClassificationTask task = create_task(rescorer, job);
    job_scores_apply_rule(job, &task, rule, dev, test);
    return STATUS_OK;
}

/* Release 0.1.0 did not store the dev accuracy. */
static Status compute_dev_accuracy(Rescorer *rescorer, JobResult *job, Error *err)
{
    g_autoptr(ArrayMap) arrays = array_map_new();
    SplitPredictions dev;
    TRY(read_split(rescorer, job, "dev", arrays, &dev, err));
    ClassificationTask task = create_task(rescorer, job);
    size_t output_count = MAX(array_map_find_array(arrays, PATH_PREDICTIONS "/dev")->column_count, 1);
    if (output_count == classification_task_get_output_count(&task)) /* otherwise an earlier sweep had other classes */
        job->dev_accuracy =
            metrics_compute_from_probabilities(&task, dev.labels, dev.probabilities, dev.example_count, job->threshold)
                .accuracy;
    return STATUS_OK;
}

static Status update_job(Rescorer *rescorer, JobResult *job, Error *err)
{
    TRY(apply_threshold_rule(rescorer, job, err));
    if (job->dev_accuracy == 0 && result_store_get_sweep(rescorer->store)->metadata->metric == METRIC_ACCURACY)
        return compute_dev_accuracy(rescorer, job, err);
    return STATUS_OK;
}

Status rescoring_update_job(ResultStore *store, JobId id, Error *err)
{
    g_auto(Rescorer) rescorer = {.store = store};
    return update_job(&rescorer, result_store_edit_job(store, id), err);
}

/* A stale job is not reported, so it may keep another threshold. */
static Status check_imported_thresholds(const ResultStore *store, Error *err)
{
    const GPtrArray *declarations = result_store_get_sweep(store)->declarations;
    for (size_t i = 0; get_rule(store).kind == THRESHOLD_DEV && i < declarations->len; i++) {
        g_autoptr(GPtrArray) specs = model_declaration_get_imported_jobs(declarations->pdata[i]);
        for (size_t k = 0; k < specs->len; k++) {
            const JobResult *job = result_store_find_job(store, ((const JobSpec *)specs->pdata[k])->id);
            if (job && job_result_requires_fixed_threshold(job))
                return INPUT_ERROR(err,
                                   "%s: %s has no dev rows for %s, which \"threshold: dev\" requires; add them to its "
                                   "table, or use a fixed threshold such as 0.5",
                                   result_store_get_path(store), job->spec.model, job->spec.relation);
        }
    }
    return STATUS_OK;
}

Status rescoring_update_all_jobs(ResultStore *store, Error *err)
{
    TRY(check_imported_thresholds(store, err));
    g_auto(Rescorer) rescorer = {.store = store};
    const GPtrArray *jobs = result_store_get_jobs(store);
    for (size_t i = 0; i < jobs->len; i++)
        TRY(update_job(&rescorer, result_store_edit_job(store, ((const JobResult *)jobs->pdata[i])->spec.id), err));
    return STATUS_OK;
}

Status rescoring_find_ensemble_threshold(ResultStore *store, const GPtrArray *jobs, double *threshold, Error *err)
{
    const JobResult *first_job = jobs->pdata[0];
    *threshold = first_job->threshold;
    if (jobs->len == 1 || get_rule(store).kind == THRESHOLD_FIXED)
        return STATUS_OK;
    double threshold_sum = 0;
    bool has_folds = false;
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i];
        threshold_sum += job->threshold;
        has_folds |= job->spec.fold_count > 0;
    }
    *threshold = threshold_sum / jobs->len;
    if (has_folds)
        return STATUS_OK;

    g_auto(Rescorer) rescorer = {.store = store};
    g_autofree float *mean_probabilities = nullptr;
    SplitPredictions dev = {};
    for (size_t i = 0; i < jobs->len; i++) {
        g_autoptr(ArrayMap) arrays = array_map_new();
        TRY(read_split(&rescorer, jobs->pdata[i], "dev", arrays, &dev, err));
        mean_probabilities = i ? mean_probabilities : g_new0(float, dev.example_count);
        for (size_t k = 0; k < dev.example_count; k++)
            mean_probabilities[k] += dev.probabilities[k] / (float)jobs->len;
    }
    *threshold = metrics_find_best_threshold(dev.labels, mean_probabilities, dev.example_count);
    return STATUS_OK;
}

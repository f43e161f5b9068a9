#include "workflows/evaluator/evaluator.h"

#include <string.h>

#include "core/io/quoting.h"
#include "core/schema/imported_plan.h"
#include "engine/config/sweep_file.h"
#include "engine/plan/slice_examples.h"
#include "models/training/job_scores.h"
#include "results/store/result_store_edit.h"
#include "workflows/importer/declared_comparisons.h"
#include "workflows/importer/importer.h"
#include "workflows/runner/sweep_description.h"

void evaluator_clear(Evaluator *evaluator)
{
    import_corpora_clear(&evaluator->corpora);
    result_store_free(evaluator->store);
    prepared_sweep_free(evaluator->sweep);
    model_registry_free(evaluator->system_registry);
    model_registry_free(evaluator->sweep_registry);
}

static Status read_config(const DiscosweepEvaluate *options, ModelRegistry *registry, SweepConfig **config, Error *err)
{
    g_autofree char *lower_case_path = g_ascii_strdown(options->corpus, -1);
    if (g_str_has_suffix(lower_case_path, ".yaml") || g_str_has_suffix(lower_case_path, ".yml"))
        return sweep_file_read_for_evaluation(options->corpus, nullptr, options->overrides, registry, config, err);
    if (!g_file_test(options->corpus, G_FILE_TEST_EXISTS) || !g_utf8_validate(options->corpus, -1, nullptr))
        return INPUT_ERROR(err, "%s: no such corpus; specify a file or directory whose name is valid UTF-8",
                           options->corpus);
    g_autoptr(GString) text = g_string_new("data: {pairs: ");
    quoting_append_json_string(text, options->corpus);
    return sweep_file_read_for_evaluation("command line", g_string_append(text, "}\n")->str, options->overrides,
                                          registry, config, err);
}

static Status read_corpora(PreparedSweep *sweep, Error *err)
{
    const GPtrArray *named_configs = sweep->config->corpora;
    for (size_t i = 0; i < MAX(named_configs->len, 1); i++) {
        SweepConfig *config = named_configs->len ? named_configs->pdata[i] : sweep->config;
        config->role = CORPUS_TRAINED_IF_POSSIBLE; /* so that a corpus needs no training pairs, and no split */
        PreparedCorpus *corpus;
        TRY(prepared_corpus_read(config, sweep->context->stored_inputs, true, &corpus, err));
        g_ptr_array_add(sweep->corpora, corpus);
    }
    return slice_examples_add_columns(sweep->config, sweep->corpora, err);
}

/* Describes the corpora, folds and test options of `sweep` in `record`, but not its models or its search. */
static void describe_corpora(const PreparedSweep *sweep, SweepRecord *record)
{
    SweepMetadata *metadata = sweep->config->metadata;
    metadata->search_budget = metadata->max_seed_count = 0;
    metadata->is_racing = false;
    metadata->group_by = string_list_intern(nullptr);
    sweep_description_update_record(record, sweep, (Shard){});
    g_ptr_array_set_size(record->declarations, 0);
    for (size_t i = 0; i < sweep->corpora->len; i++) {
        const PreparedCorpus *corpus = sweep->corpora->pdata[i];
        input_records_add_corpus(record->inputs, corpus->config->corpus_name, corpus->context->inputs);
        PlanEntry *entry = plan_entry_new();
        entry->spec.model = string_intern(PLACEHOLDER_MODEL);
        entry->spec.relation = string_intern(RELATION_ALL);
        job_spec_set_corpus(&entry->spec, corpus->config->corpus_name);
        if (dataset_get_fold_count(corpus->context->dataset) > 1) {
            entry->spec.fold_count = (int64_t)sweep_config_get_fold_count(corpus->config);
            entry->spec.fold_seed = (int64_t)sweep_config_get_fold_seed(corpus->config);
        }
        g_ptr_array_add(record->plan, entry);
    }
}

static Status create_store(const DiscosweepEvaluate *options, ResultStore **store, Error *err)
{
    if (!options->results) {
        *store = result_store_new_in_memory(options->corpus);
        return STATUS_OK;
    }
    TRY(result_store_open(options->results, STORE_UPDATE_OR_CREATE, store, err));
    if (!result_store_is_new(*store))
        return INPUT_ERROR(err, "%s: the results exist; add to them with \"discosweep import\", or change --out",
                           options->results);
    return result_store_check_writable(*store, 0, err);
}

Status evaluator_open(Evaluator *evaluator, const DiscosweepEvaluate *options, const ModelRegistry *builtin_registry,
                      Error *err)
{
    TRY(create_store(options, &evaluator->store, err));
    SweepRecord *record = result_store_edit_sweep(evaluator->store);
    evaluator->sweep_registry = model_registry_new_from_declarations(builtin_registry, record->declarations);
    evaluator->system_registry = model_registry_new_from_declarations(builtin_registry, record->declarations);
    SweepConfig *config;
    TRY(read_config(options, evaluator->sweep_registry, &config, err));
    PreparedSweep *sweep = evaluator->sweep = g_new(PreparedSweep, 1);
    *sweep = (PreparedSweep){.config = config,
                             .corpora = g_ptr_array_new_with_free_func((GDestroyNotify)prepared_corpus_free),
                             .context = input_context_new(config->data_options, record->inputs)};
    TRY(read_corpora(sweep, err));
    describe_corpora(sweep, record);
    evaluator->corpora = import_corpora_create(evaluator->store, evaluator->system_registry);
    evaluator->corpora.is_without_sweep = true;
    for (size_t i = 0; i < sweep->corpora->len; i++) {
        const PreparedCorpus *corpus = sweep->corpora->pdata[i];
        const Dataset *dataset = corpus->context->dataset;
        corpus_log_skipped_pairs(dataset_get_corpus(dataset));
        size_t class_count = string_list_get_count(dataset_get_class_names(dataset));
        if (class_count > MAX_CLASSES)
            return INPUT_ERROR(err, "%s: the corpus has %zu classes, and the maximum is %zu; use a coarser level",
                               dataset_get_corpus(dataset)->path, class_count, MAX_CLASSES);
        if (!memchr(dataset_get_pair_splits(dataset, 0), SPLIT_TEST, dataset_get_pair_count(dataset)))
            return INPUT_ERROR(
                err, "%s: the corpus has no test pairs; add them, or remove its split column to test on every pair",
                dataset_get_corpus(dataset)->path);
        import_corpora_add_dataset(&evaluator->corpora, corpus->config->corpus_name, dataset);
    }
    return STATUS_OK;
}

static void select_default_threshold(ResultStore *store)
{
    ThresholdRule *rule = &result_store_edit_sweep(store)->metadata->threshold_rule;
    const GPtrArray *jobs = result_store_get_jobs(store);
    for (size_t i = 0; i < jobs->len && rule->kind == THRESHOLD_UNSET; i++) {
        const JobResult *job = jobs->pdata[i];
        if (!job_result_requires_fixed_threshold(job))
            continue;
        log_notice("%s has no dev rows to select a threshold on, so all probabilities are thresholded at 0.5.",
                   job->spec.model);
        *rule = (ThresholdRule){THRESHOLD_FIXED, 0.5};
    }
    *rule = threshold_rule_apply_default(*rule);
}

Status evaluator_add_tables(Evaluator *evaluator, const DiscosweepEvaluate *options, Error *err)
{
    DiscosweepImport import_options = {.tables = options->tables,
                                       .system = options->system,
                                       .relation = options->relation,
                                       .seed = options->seed,
                                       .corpus = options->corpus_name};
    size_t job_count;
    TRY(importer_add_tables(&import_options, &evaluator->corpora, &job_count, err));
    select_default_threshold(evaluator->store);
    SweepRecord *record = result_store_edit_sweep(evaluator->store);
    for (StringList pair = declared_comparisons_remove_unplanned(record, evaluator->system_registry); *pair; pair++)
        log_notice("The comparison %s is omitted, because the tables do not have both systems.", *pair);
    return STATUS_OK;
}

#include "results/evaluation/evaluation_input.h"

#include <inttypes.h>

#include "core/base/vocabulary.h"
#include "core/schema/hdf5_paths.h"
#include "data/dataset/dataset.h"
#include "math/stats/classification_task.h"
#include "results/evaluation/released_settings.h"
#include "results/evaluation/rescoring.h"
#include "results/evaluation/setting_values.h"

static Status read_stored_predictions(void *store, const JobResult *job, const char *split_name, ArrayMap *arrays,
                                      Error *err)
{
    return result_store_read_predictions(store, job, split_name, arrays, err);
}

static ExampleTable get_example_table(const SweepRecord *sweep, const char *corpus)
{
    const InputRecord *pairs = input_records_find_in_corpus(sweep->inputs, corpus, INPUT_DATA, DATASET_INPUT_NAME);
    return (ExampleTable){.dataset_id = pairs ? pairs->hash : (ContentId){},
                          .class_names = sweep_record_get_classes(sweep, corpus),
                          .documents = sweep_record_find_examples(sweep, corpus, "all", "doc"),
                          .senses = sweep_record_find_examples(sweep, corpus, "all", "sense"),
                          .splits = sweep_record_find_examples(sweep, corpus, "all", "split"),
                          .ids = sweep_record_find_examples(sweep, corpus, "all", "id")};
}

static GHashTable *index_named_corpora(const SweepRecord *sweep)
{
    GHashTable *examples_by_corpus = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free);
    for (size_t i = 0; i < sweep->corpora->len; i++) {
        const char *name = ((const CorpusDescription *)sweep->corpora->pdata[i])->name;
        ExampleTable examples = get_example_table(sweep, name);
        g_hash_table_insert(examples_by_corpus, (void *)name, g_memdup2(&examples, sizeof examples));
    }
    return examples_by_corpus;
}

static Status require_corpus(const EvaluationInput *input, const char *corpus, Error *err)
{
    const ExampleTable *examples = evaluation_input_get_examples(input, corpus);
    if (!examples || !examples->senses)
        return INPUT_ERROR(err,
                           "%s: /" PATH_PLAN " has the corpus \"%s\", but /" PATH_CORPORA " or /" PATH_EXAMPLES
                           " does not; restore the file from a copy",
                           input->path, corpus);
    return STATUS_OK;
}

static Status validate_corpora(const EvaluationInput *input, const JobSpec *spec, Error *err)
{
    const char *corpus = job_spec_get_corpus(spec);
    TRY(require_corpus(input, corpus, err));
    for (StringList target = job_spec_get_targets(spec); *target; target++) {
        TRY(require_corpus(input, *target, err));
        if (!evaluation_input_get_overlap(input, corpus, *target))
            return INPUT_ERROR(err, "%s: /%s%s is missing; restore the file from a copy", input->path,
                               corpus_get_examples_prefix(corpus), corpus_get_overlap_table_name(*target));
    }
    return STATUS_OK;
}

/* An imported job cannot be run, so an unfinished one is omitted, except in a shard, whose base file has it. */
static void build_plan(EvaluationInput *input, const ResultStore *store)
{
    const SweepRecord *sweep = result_store_get_sweep(store);
    g_ptr_array_extend(input->plan, sweep->plan, nullptr, nullptr);
    for (size_t i = 0; i < input->imported_entries->len; i++) {
        PlanEntry *entry = input->imported_entries->pdata[i];
        if (sweep->metadata->shard.count || result_store_find_job(store, entry->spec.id))
            g_ptr_array_add(input->plan, entry);
    }
}

/* Checks the stored values that are used as array sizes and indices. */
static Status validate_job_spec(const EvaluationInput *input, const JobSpec *spec, Error *err)
{
    TRY(validate_corpora(input, spec, err));
    const ExampleTable *examples = evaluation_input_get_examples(input, job_spec_get_corpus(spec));
    size_t example_count = examples->senses->row_count;
    if (spec->fold_count < 0 || (uint64_t)spec->fold_count > example_count)
        return INPUT_ERROR(err,
                           "%s: /" PATH_PLAN "/folds is %" PRId64 " for job %s; expected 0 to %zu, the number of pairs",
                           input->path, spec->fold_count, spec->id.text, example_count);
    int64_t max_fold_index = MAX(spec->fold_count, 1) - 1;
    if (spec->fold_index < 0 || spec->fold_index > max_fold_index)
        return INPUT_ERROR(err, "%s: /" PATH_PLAN "/fold is %" PRId64 " for job %s; expected 0 to %" PRId64,
                           input->path, spec->fold_index, spec->id.text, max_fold_index);
    size_t class_count = string_list_get_count(examples->class_names);
    if (g_str_equal(spec->relation, "all") && (!class_count || class_count > MAX_CLASSES))
        return INPUT_ERROR(err, "%s: attribute classes lists %zu classes; `relation: all` requires 1 to %zu",
                           input->path, class_count, MAX_CLASSES);
    return STATUS_OK;
}

/* Returns the names in JobSpec.fields of any entry of `plan`, in order of first occurrence. */
static Vocabulary *collect_setting_names(const GPtrArray *plan)
{
    Vocabulary *names = vocabulary_new();
    for (size_t i = 0; i < plan->len; i++) {
        const JobSpec *spec = &((const PlanEntry *)plan->pdata[i])->spec;
        const Row *fields = spec->fields;
        for (size_t field_index = 0; field_index < fields->field_count; field_index++)
            if (!job_spec_is_corpus_field(spec, fields->fields[field_index].name))
                vocabulary_add_word(names, fields->fields[field_index].name);
    }
    return names;
}

/* Returns the distinct Model pointers of the plan. A model that the registry cannot resolve is omitted: its jobs are
   still scored, but not compared. */
static GPtrArray *resolve_planned_models(const EvaluationInput *input)
{
    GPtrArray *models = g_ptr_array_new();
    for (size_t i = 0; i < input->plan->len; i++) {
        const char *name = ((const PlanEntry *)input->plan->pdata[i])->spec.model;
        const Model *model;
        Error ignored_error;
        if (model_registry_resolve_model(input->registry, name, &model, &ignored_error) == STATUS_OK &&
            !g_ptr_array_find(models, model, nullptr))
            g_ptr_array_add(models, (void *)model);
    }
    return models;
}

/* Returns whether `planned` and `stored` can be the values of `setting` in two records of the same job. */
static bool are_consistent_values(const SettingDefinition *setting, Value planned, Value stored)
{
    if (setting_values_are_equal(planned, stored))
        return true;
    if (setting->is_file_label) /* the id depends on the file's content, which may have had another label */
        return planned.type == VALUE_STRING && stored.type == VALUE_STRING && *planned.string && *stored.string;
    /* A record that is older than the setting does not have it. */
    return setting->omit_default_from_id && (value_is_blank(planned) || value_is_blank(stored)) &&
           setting_values_are_equal(value_is_blank(planned) ? stored : planned, setting_get_default_value(setting));
}

/* A program's own settings are not compared, since the type of their columns depends on the other jobs in the file. */
static Status compare_builtin_settings(const EvaluationInput *input, const Model *model, const JobSpec *planned,
                                       const JobSpec *stored, Error *err)
{
    const GPtrArray *settings = model_registry_get_settings(input->registry);
    for (size_t i = 0; i < settings->len; i++) {
        const SettingDefinition *setting = settings->pdata[i];
        bool is_builtin = string_list_get_count(setting->used_by) || ablation_is_setting_of_model(setting->name, model);
        if (is_builtin && model_uses_setting(model, setting) &&
            !are_consistent_values(setting, job_spec_get_setting(planned, setting->name),
                                   job_spec_get_setting(stored, setting->name)))
            return INPUT_ERROR(err,
                               "%s: /" PATH_PLAN "/%s and /" PATH_JOBS "/%s differ for job %s; one of these columns is "
                               "missing or was modified, so restore the file from a copy",
                               input->path, setting->name, setting->name, planned->id.text);
    }
    return STATUS_OK;
}

/* Settings are optional columns, so the store cannot detect that one is missing, which would merge distinct
   configurations. One seed of each configuration of `model` is enough to detect it. */
static Status validate_model_settings(const EvaluationInput *input, const ResultStore *store, const Model *model,
                                      Error *err)
{
    const JobResult *first_job = nullptr;
    for (size_t i = 0; i < input->plan->len; i++) {
        const JobSpec *planned = &((const PlanEntry *)input->plan->pdata[i])->spec;
        if ((first_job && planned->seed != first_job->spec.seed) || !g_str_equal(planned->model, model->name))
            continue;
        const JobResult *job = result_store_find_job(store, planned->id);
        if (!job)
            continue;
        first_job = first_job ? first_job : job;
        TRY(compare_builtin_settings(input, model, planned, &job->spec, err));
    }
    return STATUS_OK;
}

static bool has_planned_value(const EvaluationInput *input, const Model *model, const char *name)
{
    for (size_t i = 0; i < input->plan->len; i++) {
        const JobSpec *spec = &((const PlanEntry *)input->plan->pdata[i])->spec;
        if (g_str_equal(spec->model, model->name) && !value_is_blank(job_spec_get_setting(spec, name)))
            return true;
    }
    return false;
}

/* `models` is the result of resolve_planned_models. */
static void describe_models(EvaluationInput *input, const GPtrArray *models)
{
    g_autoptr(Vocabulary) setting_names = collect_setting_names(input->plan);
    for (size_t i = 0; i < models->len; i++) {
        const Model *model = models->pdata[i];
        const ModelDeclaration *declaration = model->components[0]->declaration;
        PlannedModel planned = {.name = model->name,
                                .is_deterministic =
                                    declaration && declaration->kind == DECLARATION_DETERMINISTIC_PROGRAM};
        for (StringList name = vocabulary_get_words(setting_names); *name; name++) {
            const SettingDefinition *setting = model_registry_find_setting(input->registry, *name);
            /* An ablation is blank for an imported model, and if a program of the sweep has taken its name. */
            if (ablation_is_setting_of_model(*name, model) && !has_planned_value(input, model, *name))
                continue;
            if (setting && model_uses_setting(model, setting))
                planned.setting_names = string_list_append(planned.setting_names, *name);
        }
        for (size_t other_index = 0; other_index < models->len; other_index++) {
            const Model *other = models->pdata[other_index];
            if (other != model && model_is_compared_with(model, other))
                planned.baseline_names = string_list_append(planned.baseline_names, other->name);
        }
        g_array_append_val(input->models, planned);
    }
}

Status evaluation_input_new(ResultStore *store, const ModelRegistry *registry, EvaluationInput **input, Error *err)
{
    const SweepRecord *sweep = result_store_get_sweep(store);
    g_autoptr(EvaluationInput) new_input = g_new(EvaluationInput, 1);
    *new_input = (EvaluationInput){.path = result_store_get_path(store),
                                   .metadata = sweep->metadata,
                                   .plan = g_ptr_array_new(),
                                   .models = g_array_new(false, false, sizeof(PlannedModel)),
                                   .jobs = result_store_get_jobs(store),
                                   .failures = result_store_list_failures(store),
                                   .examples = get_example_table(sweep, ""),
                                   .examples_by_corpus = index_named_corpora(sweep),
                                   .sweep = sweep,
                                   .read_predictions = read_stored_predictions,
                                   .reader_context = store,
                                   .registry = model_registry_new_from_declarations(registry, sweep->declarations),
                                   .imported_entries = sweep_record_list_imported_jobs(sweep)};
    if (!array_map_get_count(sweep->examples))
        return INPUT_ERROR(err, "%s: no sweep has been saved; start one with `discosweep run`", new_input->path);
    released_settings_add_defaults(store, new_input->registry);
    build_plan(new_input, store);
    for (size_t i = 0; i < new_input->plan->len; i++)
        TRY(validate_job_spec(new_input, &((const PlanEntry *)new_input->plan->pdata[i])->spec, err));
    g_autoptr(GPtrArray) models = resolve_planned_models(new_input);
    for (size_t i = 0; i < models->len; i++)
        TRY(validate_model_settings(new_input, store, models->pdata[i], err));
    describe_models(new_input, models);
    TRY(rescoring_update_all_jobs(store, err));
    *input = g_steal_pointer(&new_input);
    return STATUS_OK;
}

void evaluation_input_free(EvaluationInput *input)
{
    if (!input)
        return;
    g_ptr_array_unref(input->plan);
    g_hash_table_unref(input->examples_by_corpus);
    g_array_unref(input->models);
    g_ptr_array_unref(input->failures);
    g_ptr_array_unref(input->imported_entries);
    model_registry_free(input->registry);
    g_free(input);
}

const PlannedModel *evaluation_input_find_model(const EvaluationInput *input, const char *name)
{
    for (size_t i = 0; i < input->models->len; i++)
        if (g_str_equal(g_array_index(input->models, PlannedModel, i).name, name))
            return &g_array_index(input->models, PlannedModel, i);
    return nullptr;
}

const ExampleTable *evaluation_input_get_examples(const EvaluationInput *input, const char *corpus)
{
    return *corpus ? g_hash_table_lookup(input->examples_by_corpus, corpus) : &input->examples;
}

const Array *evaluation_input_get_overlap(const EvaluationInput *input, const char *corpus, const char *target)
{
    return sweep_record_find_examples(input->sweep, corpus, corpus_get_overlap_table_name(target), "id");
}

#include "workflows/importer/imported_job_set.h"

#include <inttypes.h>

#include "core/base/hash.h"
#include "core/base/suggestion.h"
#include "core/schema/corpus_description.h"
#include "core/schema/hdf5_paths.h"
#include "models/training/job_execution.h"
#include "models/training/job_scores.h"

constexpr size_t MAX_JOB_COUNT = 100'000;
constexpr size_t MAX_PROBABILITY_COUNT = 1 << 28;

struct ImportedJobSet {
    ModelRegistry *registry;
    const Dataset *dataset;
    const JobSpec *planned_job; /* specifies the corpus, fold count and fold seed */
    Vocabulary *relations;      /* those that can be scored */
    GPtrArray *jobs;            /* ImportedJob */
    GHashTable *jobs_by_name;   /* format_job_name -> ImportedJob */
    GHashTable *subset_owners;  /* "FOLD RELATION" -> the Job that owns the subsets of those jobs */
    GHashTable *system_names;   /* model name -> interned name in the input */
    size_t probability_count;
};

static void free_imported_job(void *pointer)
{
    ImportedJob *job = pointer;
    job_result_free(job->result);
    array_map_free(job->arrays);
    g_free(job);
}

/* Returns the planned relations, the dataset's classes and, if it is possible, RELATION_ALL. */
static Vocabulary *list_valid_relations(const Dataset *dataset, const GPtrArray *plan)
{
    Vocabulary *relations = vocabulary_new();
    for (size_t i = 0; i < plan->len; i++)
        vocabulary_add_word(relations, ((const PlanEntry *)plan->pdata[i])->spec.relation);
    StringList class_names = dataset_get_class_names(dataset);
    size_t class_count = string_list_get_count(class_names);
    for (size_t i = 0; i < class_count; i++)
        vocabulary_add_word(relations, class_names[i]);
    if (class_count >= 2 && class_count <= MAX_CLASSES)
        vocabulary_add_word(relations, RELATION_ALL);
    return relations;
}

ImportedJobSet *imported_job_set_new(ModelRegistry *registry, const Dataset *dataset, const GPtrArray *plan)
{
    ImportedJobSet *set = g_new(ImportedJobSet, 1);
    *set = (ImportedJobSet){
        .registry = registry,
        .dataset = dataset,
        .planned_job = &((const PlanEntry *)plan->pdata[0])->spec,
        .relations = list_valid_relations(dataset, plan),
        .jobs = g_ptr_array_new_with_free_func(free_imported_job),
        .jobs_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .system_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .subset_owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)job_free),
    };
    return set;
}

void imported_job_set_free(ImportedJobSet *set)
{
    if (!set)
        return;
    g_hash_table_unref(set->system_names);
    g_hash_table_unref(set->subset_owners);
    g_hash_table_unref(set->jobs_by_name);
    g_ptr_array_unref(set->jobs);
    vocabulary_free(set->relations);
    g_free(set);
}

const GPtrArray *imported_job_set_get_jobs(const ImportedJobSet *set)
{
    return set->jobs;
}

/* Returns the name of the job that has the model, relation and seed of `spec`, in fold `fold_index`. The name appears
   in messages, but is also hashed into the job's id, so its format must not change. */
static char *format_job_name(const JobSpec *spec, int64_t fold_index)
{
    GString *name = g_string_new(nullptr);
    g_string_printf(name, "%s, %s, seed %" PRId64, spec->model, spec->relation, spec->seed);
    if (*job_spec_get_corpus(spec))
        g_string_append_printf(name, ", corpus %s", job_spec_get_corpus(spec));
    if (spec->fold_count)
        g_string_append_printf(name, ", fold %" PRId64, fold_index);
    return g_string_free(name, false);
}

static bool has_imported_model(const ModelRegistry *registry, const char *name)
{
    const GPtrArray *declarations = model_registry_get_declarations(registry);
    for (size_t i = 0; i < declarations->len; i++) {
        const ModelDeclaration *declaration = declarations->pdata[i];
        if (declaration->is_imported && g_ascii_strcasecmp(declaration->name, name) == 0)
            return true;
    }
    return false;
}

/* Sets *model to the imported model for `system_name`, declaring it if it is new. */
static Status resolve_system(const ImportedJobSet *set, const char *system_name, const Model **model, Error *err)
{
    g_autofree char *name = g_utf8_normalize(system_name, -1, G_NORMALIZE_NFC);
    if (!name)
        return INPUT_ERROR(err, "the system name is not valid UTF-8; rename the system");
    const char *input_name = string_intern(name);
    g_strdelimit(name, " \t\r\n+/:,;", '_'); /* these cannot be part of a model name */
    const char *earlier_name = g_hash_table_lookup(set->system_names, name);
    if (earlier_name && earlier_name != input_name)
        return INPUT_ERROR(err, "the systems \"%s\" and \"%s\" would both be named \"%s\"; rename one", earlier_name,
                           input_name, name);
    g_hash_table_insert(set->system_names, g_strdup(name), (char *)input_name);
    ModelRegistry *registry = set->registry;
    if (!has_imported_model(registry, name)) {
        g_autoptr(ModelDeclaration) declaration = model_declaration_new();
        declaration->name = string_intern(name);
        declaration->kind = DECLARATION_PREDICTIONS;
        declaration->is_imported = true;
        TRY(model_registry_add_component(registry, declaration, err));
    }
    return model_registry_resolve_model(registry, name, model, err);
}

/* Also accepts a form such as "3.0", which pandas writes for an integer column with missing values. */
static Status parse_integer(const char *field_name, const char *text, double max, int64_t *integer, Error *err)
{
    int64_t number = string_parse_bounded_integer(text, max);
    if (number < 0)
        return INPUT_ERROR(err, "invalid %s \"%.100s\"; write an integer from 0 to %.0f", field_name, text, max);
    *integer = number;
    return STATUS_OK;
}

static Status parse_key_fields(const ImportedJobSet *set, const char *const key_fields[JOB_KEY_COUNT],
                               const Model **model, JobSpec *spec, Error *err)
{
    const char *relation = string_find_nearest(key_fields[JOB_KEY_RELATION], vocabulary_get_words(set->relations));
    if (g_ascii_strcasecmp(relation, key_fields[JOB_KEY_RELATION]) != 0)
        return INPUT_ERROR(err, "the results have no relation \"%.100s\"; %s", key_fields[JOB_KEY_RELATION],
                           suggestion_format_hint(key_fields[JOB_KEY_RELATION], vocabulary_get_words(set->relations)));
    TRY(resolve_system(set, key_fields[JOB_KEY_SYSTEM], model, err));
    spec->relation = string_intern(relation);
    spec->model = (*model)->name;
    job_spec_set_corpus(spec, job_spec_get_corpus(set->planned_job));
    spec->fold_count = set->planned_job->fold_count;
    spec->fold_seed = set->planned_job->fold_seed;
    double max_seed = model_registry_find_setting(set->registry, "seed")->max;
    TRY(parse_integer("seed", key_fields[JOB_KEY_SEED], max_seed, &spec->seed, err));
    return parse_integer("fold", key_fields[JOB_KEY_FOLD], (double)MAX(spec->fold_count - 1, 0), &spec->fold_index,
                         err);
}

/* Returns a job for `spec` that borrows its subsets from `set`, since there may be thousands with the same ones. */
static Job create_job_view(ImportedJobSet *set, const JobSpec *spec, const Model *model)
{
    g_autofree char *key = g_strdup_printf("%" PRId64 " %s", spec->fold_index, spec->relation);
    Job *owner = g_hash_table_lookup(set->subset_owners, key);
    if (!owner) {
        owner = job_new(spec, model, set->dataset, nullptr);
        g_hash_table_insert(set->subset_owners, g_steal_pointer(&key), owner);
    }
    Job view = *owner;
    view.spec = spec;
    view.model = model;
    return view;
}

static Status add_job(ImportedJobSet *set, const JobSpec *spec, const Model *model, ImportedJob **added_job, Error *err)
{
    ImportedJob *imported = *added_job = g_new(ImportedJob, 1);
    *imported = (ImportedJob){.result = job_result_new_from_spec(spec), .arrays = array_map_new()};
    g_ptr_array_add(set->jobs, imported);
    imported->job = create_job_view(set, &imported->result->spec, model);
    const Job *job = &imported->job;
    set->probability_count +=
        (job->dev.pair_count + job->test.pair_count) * classification_task_get_output_count(&job->task);
    if (set->jobs->len > MAX_JOB_COUNT || set->probability_count > MAX_PROBABILITY_COUNT)
        return INPUT_ERROR(
            err,
            "the import exceeds the limit of %zu runs or %zu probabilities; check the columns system and "
            "seed, or import fewer runs at once",
            MAX_JOB_COUNT, MAX_PROBABILITY_COUNT);
    size_t column_count = job->task.is_binary ? 0 : job->task.class_count;
    float *dev_probabilities = array_map_allocate_array(imported->arrays, PATH_PREDICTIONS "/dev", ARRAY_F32,
                                                        job->dev.pair_count, column_count);
    float *test_probabilities = array_map_allocate_array(imported->arrays, PATH_PREDICTIONS "/test", ARRAY_F32,
                                                         job->test.pair_count, column_count);
    external_predictions_init(&imported->predictions, job, dev_probabilities, test_probabilities);
    return STATUS_OK;
}

Status imported_job_set_resolve_job(ImportedJobSet *set, const char *const key_fields[JOB_KEY_COUNT], ImportedJob **job,
                                    Error *err)
{
    g_autoptr(JobSpec) spec = job_spec_new();
    const Model *model;
    TRY(parse_key_fields(set, key_fields, &model, spec, err));
    g_autofree char *name = format_job_name(spec, spec->fold_index);
    *job = g_hash_table_lookup(set->jobs_by_name, name);
    if (*job)
        return STATUS_OK;
    TRY(add_job(set, spec, model, job, err));
    g_hash_table_insert(set->jobs_by_name, g_steal_pointer(&name), *job);
    return STATUS_OK;
}

static Status check_all_folds_present(const ImportedJobSet *set, const ImportedJob *job, Error *err)
{
    for (int64_t fold_index = 0; fold_index < job->result->spec.fold_count; fold_index++) {
        g_autofree char *name = format_job_name(&job->result->spec, fold_index);
        if (!g_hash_table_contains(set->jobs_by_name, name))
            return INPUT_ERROR(err, "%s: no rows for %s; provide every fold, numbered from 0", job->source_name, name);
    }
    return STATUS_OK;
}

void imported_job_assign_ids(JobSpec *spec, const ArrayMap *arrays)
{
    g_autofree char *job_name = format_job_name(spec, spec->fold_index);
    g_autofree char *configuration =
        g_strdup_printf("%s %s %d %d %d%s", spec->model, spec->relation, (int)spec->fold_count, (int)spec->fold_index,
                        (int)spec->fold_seed, job_spec_get_corpus(spec));
    uint64_t hash = hash_add_string(0, configuration);
    spec->configuration_id = content_id_from_hash(hash);
    if (job_spec_predicts_labels(spec))
        hash = hash_add_string(hash, PREDICTS_LABELS_FIELD);
    spec->id = job_id_from_hash(array_map_hash_prefix(hash_add_string(hash, job_name), arrays, PATH_PREDICTIONS "/"));
}

Status imported_job_set_compute_scores(ImportedJobSet *set, Error *err)
{
    for (size_t i = 0; i < set->jobs->len; i++) {
        ImportedJob *job = set->jobs->pdata[i];
        g_autofree char *name = format_job_name(&job->result->spec, job->result->spec.fold_index);
        g_autofree char *location = g_strdup_printf("%s: %s", job->source_name, name);
        if (external_predictions_omit_empty_dev(&job->predictions))
            array_map_remove_prefix(job->arrays, PATH_PREDICTIONS "/dev");
        TRY(external_predictions_check_complete(&job->predictions, location, err));
        TRY(check_all_folds_present(set, job, err));
        imported_job_assign_ids(&job->result->spec, job->arrays);
        TRY(job_compute_scores(&job->job, job->result, job->arrays, err));
    }
    return STATUS_OK;
}

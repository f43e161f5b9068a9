#include "results/evaluation/run_index.h"

#include "core/base/hash.h"
#include "results/evaluation/setting_values.h"
#include "results/evaluation/transfer_groups.h"

/* One configuration in one fold, while the index is built. */
typedef struct IndexedConfiguration {
    ConfigurationRuns *runs;
    System *system; /* which owns `runs` */
} IndexedConfiguration;

typedef struct RunIndexBuilder {
    const EvaluationInput *input;
    RunIndex *index;
    GPtrArray *configurations;          /* owned IndexedConfiguration, in the plan's order */
    GHashTable *configurations_by_hash; /* by hash_configuration */
    GHashTable *systems_by_hash;        /* by the hash of the group and the name */
    GHashTable *axis_names_by_model;    /* StringList */
} RunIndexBuilder;

static void free_configuration_runs(ConfigurationRuns *runs)
{
    g_array_unref(runs->planned_seeds);
    g_array_unref(runs->finished_runs);
    g_free(runs);
}

static void free_system(System *system)
{
    g_ptr_array_unref(system->configurations);
    row_free(system->fixed_settings);
    g_free(system);
}

/* Equal for all seeds of a configuration. It ignores the order of the fields, and blank fields. */
static uint64_t hash_configuration(const JobSpec *spec)
{
    int64_t folds[] = {spec->fold_count, spec->fold_seed, spec->fold_index};
    uint64_t hash =
        hash_add_string(hash_add_string(hash_add_bytes(0, folds, sizeof folds), spec->relation), spec->model);
    hash = hash_add_string(hash, job_spec_get_corpus(spec));
    for (size_t i = 0; i < spec->fields->field_count; i++) {
        Field field = spec->fields->fields[i];
        if (value_is_blank(field.value) || job_spec_is_corpus_field(spec, field.name))
            continue;
        uint64_t name_hash = hash_add_string(0, field.name);
        double number = value_to_double(field.value);
        hash += field.value.type == VALUE_STRING ? hash_add_string(name_hash, field.value.string)
                                                 : hash_add_bytes(name_hash, &number, sizeof number);
    }
    return hash;
}

static IndexedConfiguration *find_or_add_configuration(RunIndexBuilder *builder, const JobSpec *spec)
{
    void *key = (void *)hash_configuration(spec);
    IndexedConfiguration *configuration = g_hash_table_lookup(builder->configurations_by_hash, key);
    if (configuration)
        return configuration;
    configuration = g_new(IndexedConfiguration, 1);
    *configuration = (IndexedConfiguration){.runs = g_new(ConfigurationRuns, 1)};
    *configuration->runs = (ConfigurationRuns){
        .spec = spec, .planned_seeds = seed_set_new(), .finished_runs = g_array_new(false, false, sizeof(SeedRun))};
    g_ptr_array_add(builder->configurations, configuration);
    g_hash_table_insert(builder->configurations_by_hash, key, configuration);
    return configuration;
}

/* `name` is one of the settings of the model of `spec`. */
static bool is_ablation(const EvaluationInput *input, const JobSpec *spec, const char *name)
{
    const Model *model;
    Error ignored_error;
    return input->registry && ablation_is_setting_of_model(name, nullptr) &&
           model_registry_resolve_model(input->registry, spec->model, &model, &ignored_error) == STATUS_OK &&
           ablation_is_setting_of_model(name, model);
}

static bool is_ablated(const EvaluationInput *input, const JobSpec *spec, Field setting)
{
    return is_ablation(input, spec, setting.name) && !ablation_is_full_input(setting, nullptr);
}

/* Returns the set of settings that have at least two values in one corpus, among the models that use them, and of the
   ablations that are in effect. */
static GHashTable *find_varying_settings(const RunIndexBuilder *builder)
{
    GHashTable *varying_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) first_values_by_corpus =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)row_free);
    for (size_t i = 0; i < builder->configurations->len; i++) {
        const JobSpec *spec = ((const IndexedConfiguration *)builder->configurations->pdata[i])->runs->spec;
        const PlannedModel *model = evaluation_input_find_model(builder->input, spec->model);
        Row *first_values = g_hash_table_lookup(first_values_by_corpus, job_spec_get_corpus(spec));
        if (!first_values)
            g_hash_table_insert(first_values_by_corpus, (void *)job_spec_get_corpus(spec), first_values = row_new());
        for (StringList name = model ? model->setting_names : nullptr; name && *name; name++) {
            Value value = job_spec_get_setting(spec, *name);
            const Value *first_value = row_find_value(first_values, *name);
            if (!first_value)
                row_set_value(first_values, *name, value);
            if (is_ablated(builder->input, spec, (Field){*name, value}) ||
                (first_value && !setting_values_are_equal(*first_value, value)))
                g_hash_table_add(varying_names, (void *)*name);
        }
    }
    return varying_names;
}

static void find_axes(RunIndexBuilder *builder)
{
    g_autoptr(GHashTable) varying_names = find_varying_settings(builder);
    for (size_t i = 0; i < builder->input->models->len; i++) {
        const PlannedModel *model = &g_array_index(builder->input->models, PlannedModel, i);
        StringList axis_names = nullptr;
        for (StringList name = model->setting_names; name && *name; name++)
            if (g_hash_table_contains(varying_names, *name))
                axis_names = string_list_append(axis_names, *name);
        g_hash_table_insert(builder->axis_names_by_model, (void *)model->name, (void *)axis_names);
    }
}

static TestGroup *find_or_add_group(RunIndexBuilder *builder, const JobSpec *spec)
{
    const char *corpus = job_spec_get_corpus(spec);
    GPtrArray *groups = builder->index->groups;
    for (size_t i = 0; i < groups->len; i++)
        if (test_group_matches_job(groups->pdata[i], spec, corpus))
            return groups->pdata[i];
    TestGroup *group = test_group_new(builder->input, spec, corpus);
    g_ptr_array_add(groups, group);
    return group;
}

static System *find_or_add_system(RunIndexBuilder *builder, const JobSpec *spec)
{
    TestGroup *group = find_or_add_group(builder, spec);
    StringList axis_names = string_list_intern(g_hash_table_lookup(builder->axis_names_by_model, spec->model));
    g_autoptr(Row) fixed_settings = row_new();
    const PlannedModel *model = evaluation_input_find_model(builder->input, spec->model);
    StringList ablation_names = nullptr;
    for (StringList axis_name = axis_names; *axis_name; axis_name++) {
        Field setting = {*axis_name, job_spec_get_setting(spec, *axis_name)};
        if (string_list_contains(builder->input->metadata->group_by, setting.name) ||
            is_ablation(builder->input, spec, setting.name))
            row_append_field(fixed_settings, setting);
        if (is_ablated(builder->input, spec, setting))
            ablation_names = string_list_append(ablation_names, setting.name);
    }
    const char *name = setting_values_qualify_name(spec->model, fixed_settings);
    void *key = (void *)hash_add_string((uintptr_t)group, name);
    System *system = g_hash_table_lookup(builder->systems_by_hash, key);
    if (system)
        return system;
    system = g_new(System, 1);
    *system = (System){.group = group,
                       .is_deterministic =
                           model && model->is_deterministic && !string_list_contains(ablation_names, "train_fraction"),
                       .ablation_names = ablation_names,
                       .model_name = spec->model,
                       .name = name,
                       .axis_names = axis_names,
                       .fixed_settings = g_steal_pointer(&fixed_settings),
                       .configurations = g_ptr_array_new_with_free_func((GDestroyNotify)free_configuration_runs)};
    g_ptr_array_add(group->systems, system);
    g_hash_table_insert(builder->systems_by_hash, key, system);
    return system;
}

/* A system's name depends on the axes, which are known only after every configuration has been seen. */
static void assign_systems(RunIndexBuilder *builder)
{
    find_axes(builder);
    for (size_t i = 0; i < builder->configurations->len; i++) {
        IndexedConfiguration *configuration = builder->configurations->pdata[i];
        configuration->system = find_or_add_system(builder, configuration->runs->spec);
        g_ptr_array_add(configuration->system->configurations, configuration->runs);
    }
}

/* `job` and `failure` are nullptr unless `entry` has finished or failed, respectively. */
static void add_run(RunIndex *index, const IndexedConfiguration *configuration, const PlanEntry *entry,
                    const JobResult *job, const JobFailure *failure)
{
    ConfigurationRuns *runs = configuration->runs;
    runs->is_dropped |= entry->is_dropped;
    if (job || !entry->is_dropped)
        seed_set_add_seed(runs->planned_seeds, entry->spec.seed);
    if (job) {
        g_array_append_vals(runs->finished_runs, &(SeedRun){entry->spec.seed, job}, 1);
        index->finished_count++;
    } else if (failure) {
        g_array_append_vals(index->failed_runs, &(FailedRun){configuration->system, &entry->spec, failure->reason}, 1);
    } else if (!entry->is_dropped) {
        index->pending_count++;
    }
}

static int compare_by_seed(const void *a, const void *b)
{
    int64_t a_seed = ((const SeedRun *)a)->seed, b_seed = ((const SeedRun *)b)->seed;
    return (a_seed > b_seed) - (a_seed < b_seed);
}

/* `entry_configurations` has the configuration of each element of `plan`. */
static void add_runs(RunIndexBuilder *builder, const GPtrArray *plan, IndexedConfiguration *const *entry_configurations)
{
    const EvaluationInput *input = builder->input;
    g_autoptr(GHashTable) jobs_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < input->jobs->len; i++) {
        JobResult *job = input->jobs->pdata[i];
        g_hash_table_insert(jobs_by_id, job->spec.id.text, job);
    }
    g_autoptr(GHashTable) failures_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < input->failures->len; i++) {
        JobFailure *failure = input->failures->pdata[i];
        g_hash_table_insert(failures_by_id, failure->id.text, failure);
    }
    for (size_t i = 0; i < plan->len; i++) {
        const PlanEntry *entry = plan->pdata[i];
        add_run(builder->index, entry_configurations[i], entry, g_hash_table_lookup(jobs_by_id, entry->spec.id.text),
                g_hash_table_lookup(failures_by_id, entry->spec.id.text));
    }
    for (size_t i = 0; i < builder->configurations->len; i++)
        g_array_sort(((IndexedConfiguration *)builder->configurations->pdata[i])->runs->finished_runs, compare_by_seed);
}

static void assign_group_names(GPtrArray *groups)
{
    bool does_fold_count_vary = false, does_fold_seed_vary = false;
    for (size_t i = 1; i < groups->len; i++) {
        const TestGroup *group = groups->pdata[i], *first = groups->pdata[0];
        does_fold_count_vary |= group->test_set.fold_count != first->test_set.fold_count;
        does_fold_seed_vary |= group->fold_seed != first->fold_seed;
    }
    for (size_t i = 0; i < groups->len; i++) {
        TestGroup *group = groups->pdata[i];
        g_autoptr(Row) fold_settings = row_new();
        if (does_fold_count_vary)
            row_set_integer(fold_settings, "folds", (int64_t)group->test_set.fold_count);
        if (does_fold_seed_vary && group->test_set.fold_count)
            row_set_integer(fold_settings, "fold_seed", group->fold_seed);
        if (*group->corpus) /* all jobs on one corpus have the same folds */
            group->name = corpus_format_test_set(group->relation, group->corpus, group->test_corpus);
        else
            group->name = setting_values_qualify_name(group->relation, fold_settings);
    }
}

RunIndex *run_index_new(const EvaluationInput *input, const GPtrArray *plan)
{
    RunIndex *index = g_new(RunIndex, 1);
    *index = (RunIndex){.groups = g_ptr_array_new_with_free_func((GDestroyNotify)test_group_free),
                        .systems = g_ptr_array_new_with_free_func((GDestroyNotify)free_system),
                        .failed_runs = g_array_new(false, false, sizeof(FailedRun))};
    g_autoptr(GPtrArray) configurations = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) configurations_by_hash = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) systems_by_hash = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) axis_names_by_model = g_hash_table_new(g_str_hash, g_str_equal);
    RunIndexBuilder builder = {
        input, index, configurations, configurations_by_hash, systems_by_hash, axis_names_by_model};

    g_autofree IndexedConfiguration **entry_configurations = g_new(IndexedConfiguration *, plan->len);
    for (size_t i = 0; i < plan->len; i++)
        entry_configurations[i] = find_or_add_configuration(&builder, &((const PlanEntry *)plan->pdata[i])->spec);
    assign_systems(&builder);
    add_runs(&builder, plan, entry_configurations);
    transfer_groups_insert_all(input, index->groups);
    for (size_t i = 0; i < index->groups->len; i++)
        g_ptr_array_extend(index->systems, ((TestGroup *)index->groups->pdata[i])->systems, nullptr, nullptr);
    assign_group_names(index->groups);
    return index;
}

void run_index_free(RunIndex *index)
{
    if (!index)
        return;
    g_ptr_array_unref(index->groups);
    g_ptr_array_unref(index->systems);
    g_array_unref(index->failed_runs);
    g_free(index);
}

const char *system_format_axis_values(const System *system, const JobSpec *spec)
{
    g_autoptr(Row) values = row_new();
    for (StringList axis_name = system->axis_names; *axis_name; axis_name++)
        row_set_value(values, *axis_name, job_spec_get_setting(spec, *axis_name));
    return setting_values_format_text(values);
}

#include "results/evaluation/transfer_groups.h"

/* Returns `targets` with those of the configurations of `system` appended. */
static StringList add_system_targets(StringList targets, const System *system)
{
    for (size_t i = 0; i < system->configurations->len; i++) {
        const ConfigurationRuns *configuration = system->configurations->pdata[i];
        for (StringList target = job_spec_get_targets(configuration->spec); *target; target++)
            if (!string_list_contains(targets, *target))
                targets = string_list_append(targets, *target);
    }
    return targets;
}

/* Returns a copy of `configuration` with only the jobs that have predictions for `target`. */
static ConfigurationRuns *copy_configuration(const ConfigurationRuns *configuration, const char *target)
{
    ConfigurationRuns *copy = g_memdup2(configuration, sizeof *configuration);
    copy->planned_seeds = g_array_ref(configuration->planned_seeds);
    copy->finished_runs = g_array_new(false, false, sizeof(SeedRun));
    for (size_t i = 0; i < configuration->finished_runs->len; i++) {
        SeedRun run = g_array_index(configuration->finished_runs, SeedRun, i);
        if (string_list_contains(job_spec_get_targets(&run.job->spec), target))
            g_array_append_val(copy->finished_runs, run);
    }
    return copy;
}

static void add_system_copy(TestGroup *group, const System *system)
{
    System *copy = g_memdup2(system, sizeof *system);
    copy->group = group;
    copy->fixed_settings = row_copy(system->fixed_settings);
    copy->configurations = g_ptr_array_copy(system->configurations, nullptr, nullptr); /* for its free function */
    for (size_t i = 0; i < copy->configurations->len; i++)
        copy->configurations->pdata[i] = copy_configuration(system->configurations->pdata[i], group->test_corpus);
    g_ptr_array_add(group->systems, copy);
}

static TestGroup *create_transfer_group(const EvaluationInput *input, const TestGroup *own_group, const char *target)
{
    TestGroup *group = nullptr;
    for (size_t i = 0; i < own_group->systems->len; i++) {
        const System *system = own_group->systems->pdata[i];
        if (!string_list_contains(add_system_targets(nullptr, system), target))
            continue;
        if (!group)
            group = test_group_new(input, ((const ConfigurationRuns *)system->configurations->pdata[0])->spec, target);
        add_system_copy(group, system);
    }
    return group;
}

void transfer_groups_insert_all(const EvaluationInput *input, GPtrArray *groups)
{
    for (guint group_index = 0; group_index < groups->len; group_index++) {
        const TestGroup *own_group = groups->pdata[group_index];
        StringList targets = string_list_intern(nullptr);
        for (size_t i = 0; i < own_group->systems->len; i++)
            targets = add_system_targets(targets, own_group->systems->pdata[i]);
        for (; *targets; targets++)
            g_ptr_array_insert(groups, (int)++group_index, create_transfer_group(input, own_group, *targets));
    }
}

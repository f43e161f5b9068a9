#include "results/evaluation/released_settings.h"

/* Returns the ablations (SettingDefinition) whose names no program of `registry` has for a setting of its own. */
static GPtrArray *list_ablations(const ModelRegistry *registry)
{
    GPtrArray *ablations = g_ptr_array_new();
    const GPtrArray *settings = model_registry_get_settings(registry);
    const GPtrArray *declarations = model_registry_get_declarations(registry);
    for (size_t i = 0; i < settings->len; i++) {
        SettingDefinition *setting = settings->pdata[i];
        bool is_ablation = ablation_is_setting_of_model(setting->name, nullptr);
        for (size_t k = 0; is_ablation && k < declarations->len; k++)
            is_ablation =
                !string_list_contains(((const ModelDeclaration *)declarations->pdata[k])->setting_names, setting->name);
        if (is_ablation)
            g_ptr_array_add(ablations, setting);
    }
    return ablations;
}

static bool is_released_spec(const JobSpec *spec, const GPtrArray *ablations)
{
    for (size_t i = 0; i < ablations->len; i++)
        if (!value_is_blank(job_spec_get_setting(spec, ((const SettingDefinition *)ablations->pdata[i])->name)))
            return false;
    return ablations->len > 0;
}

static void add_defaults(JobSpec *spec, ModelRegistry *registry, const GPtrArray *ablations)
{
    const Model *model;
    Error ignored_error;
    if (model_registry_resolve_model(registry, spec->model, &model, &ignored_error) != STATUS_OK ||
        !model->learner->train)
        return;
    const GPtrArray *settings = model_registry_get_settings(registry);
    for (size_t i = 0; i < settings->len; i++) {
        const SettingDefinition *setting = settings->pdata[i];
        if (g_ptr_array_find((GPtrArray *)ablations, setting, nullptr) ||
            string_list_contains(setting->omit_default_for_learners, model->learner->name))
            row_set_value(spec->fields, setting->name, setting_get_default_value(setting));
    }
}

void released_settings_add_defaults(ResultStore *store, ModelRegistry *registry)
{
    g_autoptr(GPtrArray) ablations = list_ablations(registry);
    const GPtrArray *plan = result_store_get_sweep(store)->plan, *jobs = result_store_get_jobs(store);
    for (size_t i = 0; i < plan->len; i++) {
        JobSpec *spec = &((PlanEntry *)plan->pdata[i])->spec;
        if (is_released_spec(spec, ablations))
            add_defaults(spec, registry, ablations);
    }
    for (size_t i = 0; i < jobs->len; i++) {
        const JobSpec *spec = &((const JobResult *)jobs->pdata[i])->spec;
        if (is_released_spec(spec, ablations))
            add_defaults(&result_store_edit_job(store, spec->id)->spec, registry, ablations);
    }
}

#include "engine/config/unused_settings.h"

static bool is_used_by_sweep(const SweepConfig *config, const SettingDefinition *setting)
{
    const Axis *models = sweep_config_find_axis(config, "model");
    for (size_t i = 0; i < models->values->len; i++) {
        const Model *model;
        Error err;
        if (model_registry_resolve_model(config->registry, axis_get_value(models, i)->string, &model, &err) ==
                STATUS_OK &&
            model_uses_setting(model, setting))
            return true;
    }
    return false;
}

static StringList list_components_that_use(const ModelRegistry *registry, const SettingDefinition *setting)
{
    StringList names = nullptr;
    const GPtrArray *components = model_registry_get_components(registry);
    for (size_t i = 0; i < components->len; i++) {
        const ModelComponent *component = components->pdata[i];
        Model model = {.learner = component->learner, .components = {component}, .component_count = 1};
        if (model_uses_setting(&model, setting))
            names = string_list_append(names, component->name);
    }
    return names;
}

void unused_settings_log_notices(const SweepConfig *config)
{
    for (size_t i = 0; i < config->axes->len; i++) {
        const SettingDefinition *setting = ((const Axis *)config->axes->pdata[i])->setting;
        const char *location = row_find_string(config->setting_locations, setting->name, nullptr);
        if (location && !is_used_by_sweep(config, setting))
            log_notice("%s: %s has no effect, because no model of this sweep uses it; it applies to %s.", location,
                       setting->name, string_list_join(list_components_that_use(config->registry, setting), ", "));
    }
}

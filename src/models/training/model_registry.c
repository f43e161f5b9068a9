#include "models/training/model_registry.h"

#include <string.h>

#include "core/base/suggestion.h"

struct ModelRegistry {
    const BuiltinDefinitions *builtins;
    GPtrArray *settings;       /* SettingDefinition */
    GPtrArray *components;     /* ModelComponent */
    GPtrArray *declarations;   /* ModelDeclaration */
    GHashTable *model_by_name; /* Model, by each spelling that has been resolved */
};

ModelRegistry *model_registry_new(const BuiltinDefinitions *builtins)
{
    ModelRegistry *registry = g_new(ModelRegistry, 1);
    *registry = (ModelRegistry){.builtins = builtins,
                                .settings = g_ptr_array_new_with_free_func(g_free),
                                .components = g_ptr_array_new_with_free_func(g_free),
                                .declarations = model_declaration_array_new(),
                                .model_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (const SettingDefinition *setting = builtins->settings; setting->name; setting++)
        model_registry_add_setting(registry, *setting);
    for (const ModelComponent *const *component = builtins->components; *component; component++)
        g_ptr_array_add(registry->components, g_memdup2(*component, sizeof **component));
    return registry;
}

ModelRegistry *model_registry_new_from_declarations(const ModelRegistry *base, const GPtrArray *declarations)
{
    ModelRegistry *registry = model_registry_new(base->builtins);
    Error err;
    for (size_t i = 0; i < declarations->len; i++)
        if (model_registry_add_component(registry, declarations->pdata[i], &err) != STATUS_OK)
            log_notice("%s", err.message);
    return registry;
}

void model_registry_free(ModelRegistry *registry)
{
    if (!registry)
        return;
    g_ptr_array_unref(registry->settings);
    g_ptr_array_unref(registry->components);
    g_ptr_array_unref(registry->declarations);
    g_hash_table_unref(registry->model_by_name);
    g_free(registry);
}

const GPtrArray *model_registry_get_settings(const ModelRegistry *registry)
{
    return registry->settings;
}

const DataKeyDefinition *model_registry_get_data_keys(const ModelRegistry *registry)
{
    return registry->builtins->data_keys;
}

const GPtrArray *model_registry_get_components(const ModelRegistry *registry)
{
    return registry->components;
}

const ModelComponent *const *model_registry_get_templates(const ModelRegistry *registry)
{
    return registry->builtins->templates;
}

const GPtrArray *model_registry_get_declarations(const ModelRegistry *registry)
{
    return registry->declarations;
}

const SettingDefinition *model_registry_find_setting(const ModelRegistry *registry, const char *name)
{
    for (size_t i = 0; i < registry->settings->len; i++) {
        const SettingDefinition *setting = registry->settings->pdata[i];
        if (g_ascii_strcasecmp(setting->name, name) == 0)
            return setting;
    }
    return nullptr;
}

void model_registry_add_setting(ModelRegistry *registry, SettingDefinition setting)
{
    setting.name = string_intern(setting.name);
    SettingDefinition *existing = (SettingDefinition *)model_registry_find_setting(registry, setting.name);
    if (existing)
        *existing = setting;
    else
        g_ptr_array_add(registry->settings, g_memdup2(&setting, sizeof setting));
}

static const ModelComponent *get_component(const ModelRegistry *registry, size_t index)
{
    return registry->components->pdata[index];
}

/* Sets `*index` to that of the component `name`, matched case-insensitively. Returns false if there is none. */
static bool find_component(const ModelRegistry *registry, const char *name, size_t *index)
{
    for (*index = 0; *index < registry->components->len; ++*index)
        if (g_ascii_strcasecmp(get_component(registry, *index)->name, name) == 0)
            return true;
    return false;
}

static const ModelComponent *find_template(const ModelRegistry *registry, DeclarationKind kind)
{
    const ModelComponent *const *template = registry->builtins->templates;
    while (*template && strcmp((*template)->name, declaration_kind_get_name(kind)) != 0)
        template++;
    return *template;
}

Status model_registry_add_component(ModelRegistry *registry, const ModelDeclaration *declaration, Error *err)
{
    const char *name = string_intern(declaration->name);
    size_t index;
    if (!*name || strpbrk(name, "+/:,; \t\r\n"))
        return INPUT_ERROR(err, "\"%s\" is not a valid model name; use no whitespace and none of + / : , ;", name);
    if (find_component(registry, name, &index) || g_ascii_strcasecmp(name, "chance") == 0)
        return INPUT_ERROR(err, "the model name \"%s\" is already in use; choose another name", name);
    const ModelComponent *template = find_template(registry, declaration->kind);
    if (!template)
        return INPUT_ERROR(err, "the model \"%s\" has the unsupported kind \"%s\"; use a later version of discosweep",
                           name, declaration_kind_get_name(declaration->kind));

    /* A sweep file has already defined these settings. For a stored declaration, only their names are needed. */
    for (StringList setting_name = declaration->setting_names; setting_name && *setting_name; setting_name++)
        if (!model_registry_find_setting(registry, *setting_name))
            model_registry_add_setting(registry, (SettingDefinition){.name = *setting_name, .type = SETTING_STRING});

    ModelDeclaration *declaration_copy = model_declaration_copy(declaration);
    g_ptr_array_add(registry->declarations, declaration_copy);
    ModelComponent *component = g_memdup2(template, sizeof *template);
    component->name = declaration_copy->name = name;
    component->declaration = declaration_copy;
    index = 0;
    while (index < registry->components->len && get_component(registry, index)->declaration &&
           strcmp(get_component(registry, index)->name, name) < 0)
        index++;
    g_ptr_array_insert(registry->components, (int)index, component);
    return STATUS_OK;
}

Status model_registry_add_imported_models(ModelRegistry *registry, const GPtrArray *declarations, Error *err)
{
    for (size_t i = 0; i < declarations->len; i++) {
        const ModelDeclaration *declaration = declarations->pdata[i];
        if (declaration->is_imported)
            TRY(model_registry_add_component(registry, declaration, err));
    }
    return STATUS_OK;
}

/* Replaces names[unknown_index] by the nearest component name, and suggests the resulting model. */
static Status reject_unknown_component(const ModelRegistry *registry, char **names, size_t unknown_index, Error *err)
{
    StringList valid_names = nullptr;
    for (size_t i = 0; i < registry->components->len; i++)
        valid_names = string_list_append(valid_names, get_component(registry, i)->name);
    for (const ModelComponent *const *template = registry->builtins->templates; *template; template++)
        if ((*template)->embedded_program_settings && !string_list_contains(valid_names, (*template)->name))
            valid_names = string_list_append(valid_names, (*template)->name);
    g_autofree char *model_name = g_strjoinv("+", names);
    const char *nearest = suggestion_find_name(names[unknown_index], valid_names);
    if (!nearest)
        return INPUT_ERROR(err, "unknown model \"%s\"; use one of the components %s, or declare it under programs:",
                           model_name, string_list_join(valid_names, ", "));
    g_free(names[unknown_index]);
    names[unknown_index] = g_strdup(nearest);
    g_autofree char *suggestion = g_strjoinv("+", names);
    return INPUT_ERROR(err, "unknown model \"%s\"; did you mean \"%s\"?", model_name, suggestion);
}

/* Sets the learner and artifact of `model` from its components. Rejects an invalid combination. */
static Status combine_components(Model *model, Error *err)
{
    g_assert(model->component_count > 0);
    model->learner = model->components[0]->learner;
    for (size_t i = 0; i < model->component_count; i++) {
        const ModelComponent *component = model->components[i];
        const ModelComponent *companion = model->components[0]->companion;
        if (companion && strcmp(companion->name, component->name) == 0) {
            model->components[i] = companion;
            continue;
        }
        if (model->component_count > 1 && (component->is_exclusive || component->learner != model->learner))
            return INPUT_ERROR(err, "\"%s\" cannot be combined with \"%s\" in one model; list them as separate models",
                               component->name, model->components[i ? 0 : 1]->name);
        if (component->required_component && !model_has_component(model, component->required_component))
            return INPUT_ERROR(err, "\"%s\" requires the component \"%s\"; write %s+%s", component->name,
                               component->required_component, component->required_component, model->name);
        if (component->artifact && model->artifact && component->artifact != model->artifact)
            return INPUT_ERROR(err,
                               "\"%s\" requires two shared artifacts, but a model can have only one; list its "
                               "components as separate models",
                               model->name);
        if (component->artifact)
            model->artifact = component->artifact;
    }
    return STATUS_OK;
}

/* Sets the components and the canonical name of the zero-initialised `model` from `name`. */
static Status parse_model_name(const ModelRegistry *registry, const char *name, Model *model, Error *err)
{
    g_auto(GStrv) names = g_strsplit(name, "+", MAX_COMPONENT_COUNT + 1);
    if (!names[0] || g_strv_length(names) > MAX_COMPONENT_COUNT)
        return INPUT_ERROR(err, "invalid model \"%s\"; join 1 to %zu components with +", name, MAX_COMPONENT_COUNT);
    g_autofree bool *is_selected = g_new0(bool, registry->components->len);
    for (size_t i = 0, index; names[i]; i++) {
        if (!find_component(registry, g_strstrip(names[i]), &index))
            return reject_unknown_component(registry, names, i, err);
        if (is_selected[index])
            return INPUT_ERROR(err, "the model \"%s\" contains \"%s\" twice; list each component once", name, names[i]);
        is_selected[index] = true;
    }
    const char *ordered_names[MAX_COMPONENT_COUNT + 1] = {};
    for (size_t index = 0; index < registry->components->len; index++) {
        if (is_selected[index]) {
            ordered_names[model->component_count] = get_component(registry, index)->name;
            model->components[model->component_count++] = get_component(registry, index);
        }
    }
    model->name = string_list_join(ordered_names, "+");
    return STATUS_OK;
}

Status model_registry_resolve_model(ModelRegistry *registry, const char *name, const Model **model, Error *err)
{
    if ((*model = g_hash_table_lookup(registry->model_by_name, name)))
        return STATUS_OK;
    g_autofree Model *new_model = g_new0(Model, 1);
    TRY(parse_model_name(registry, name, new_model, err));
    TRY(combine_components(new_model, err));
    *model = new_model;
    g_hash_table_insert(registry->model_by_name, g_strdup(name), g_steal_pointer(&new_model));
    return STATUS_OK;
}

bool model_uses_setting(const Model *model, const SettingDefinition *setting)
{
    if (setting->is_used_by_all_models || string_list_contains(setting->used_by, model->learner->name))
        return true;
    for (size_t i = 0; i < model->component_count; i++) {
        const ModelComponent *component = model->components[i];
        if (component == model->components[0]->companion)
            continue;
        if (component->declaration ? string_list_contains(component->declaration->setting_names, setting->name)
                                   : string_list_contains(setting->used_by, component->name))
            return true;
    }
    return false;
}

Status model_registry_validate_settings(const ModelRegistry *registry, const Model *model, JobSpec *spec, Error *err)
{
    for (const SettingDefinition *setting = registry->builtins->settings; setting->name; setting++) {
        if (record_schema_has_column(&JOB_SPEC_SCHEMA, setting->name) || !model_uses_setting(model, setting))
            continue;
        const Value *stored = row_find_value(spec->fields, setting->name);
        if (ablation_is_setting_of_model(setting->name, nullptr) && stored &&
            (value_is_blank(*stored) || !ablation_is_setting_of_model(setting->name, model)))
            continue; /* a program has taken its name */
        if (!stored && !setting->omit_default_from_id)
            return INPUT_ERROR(err, "%s: the column is missing", setting->name);
        Value value = setting_get_default_value(setting);
        if (stored) {
            g_autoptr(GString) text = g_string_new(nullptr);
            value_append_text(text, *stored);
            TRY(setting_parse_value(setting, text->str, &value, err));
        }
        row_set_value(spec->fields, setting->name, value);
    }
    return STATUS_OK;
}

#include "engine/config/embedded_programs.h"

static bool is_omitted(const YamlTree *node)
{
    return !node || (node->kind == YAML_SCALAR && !*node->text);
}

const ModelComponent *embedded_programs_find_template(const ModelRegistry *registry, const YamlTree *program)
{
    if ((program->kind != YAML_MAP && !is_omitted(program)) || yaml_tree_find_member(program, "command") ||
        yaml_tree_find_member(program, "function"))
        return nullptr;
    for (const ModelComponent *const *template = model_registry_get_templates(registry); *template; template++)
        if ((*template)->embedded_program_settings && g_ascii_strcasecmp((*template)->name, program->key) == 0)
            return *template;
    return nullptr;
}

static bool is_name_declared(const ModelRegistry *registry, const YamlTree *root, const char *name)
{
    return model_declarations_find(model_registry_get_declarations(registry), name) ||
           yaml_tree_find_member(yaml_tree_find_member(root, "programs"), name) ||
           yaml_tree_find_member(yaml_tree_find_member(yaml_tree_find_member(root, "data"), "features"), name);
}

/* Returns the first value of the axis `model` that has the component `name`, or nullptr. */
static const YamlTree *find_model_with_component(const YamlTree *root, const char *name)
{
    const YamlTree *models = yaml_tree_find_member(yaml_tree_find_member(root, "sweep"), "model");
    for (size_t i = 0; models && i < yaml_tree_count_elements(models); i++) {
        g_auto(GStrv) components = g_strsplit(yaml_tree_get_element(models, i)->text, "+", -1);
        for (char **component = components; *component; component++)
            if (g_ascii_strcasecmp(g_strstrip(*component), name) == 0)
                return yaml_tree_get_element(models, i);
    }
    return nullptr;
}

/* Returns the member `key` of `parent`, which can be modified. It is added as an empty map if it is omitted. */
static YamlTree *ensure_member(YamlTree *parent, const char *key, const char *location)
{
    if (is_omitted(yaml_tree_find_member(parent, key)))
        yaml_tree_set_member(parent, key, yaml_tree_new(YAML_MAP, "", location));
    YamlTree *member = yaml_tree_find_member(parent, key);
    yaml_tree_unshare_children(member);
    return member;
}

static void add_default(YamlTree *map, const char *key, const char *text)
{
    if (map->kind == YAML_MAP && !yaml_tree_find_member(map, key))
        yaml_tree_set_member(map, key, yaml_tree_new(YAML_SCALAR, text, map->location));
}

static Status complete_program(YamlTree *program, const SettingDefinition *definitions, Error *err)
{
    YamlTree *settings = ensure_member(program, "settings", program->location);
    StringList names = nullptr;
    for (const SettingDefinition *definition = definitions; definition->name; definition++) {
        add_default(settings, definition->name, definition->default_text);
        names = string_list_append(names, definition->name);
    }
    add_default(ensure_member(program, "resources", program->location), "gpus", "auto");
    TRY(yaml_tree_require_map(program, STRING_LIST("python", "settings", "resources"), err));
    return yaml_tree_require_map(settings, names, err);
}

Status embedded_programs_add_defaults(const ModelRegistry *registry, YamlTree *root, Error *err)
{
    for (const ModelComponent *const *template = model_registry_get_templates(registry); *template; template++) {
        if (!(*template)->embedded_program_settings)
            continue;
        const char *name = (*template)->name;
        const YamlTree *program = yaml_tree_find_member(yaml_tree_find_member(root, "programs"), name);
        const YamlTree *first_use =
            is_name_declared(registry, root, name) ? nullptr : find_model_with_component(root, name);
        if (program && embedded_programs_find_template(registry, program))
            first_use = program;
        if (!first_use)
            continue;
        const char *location = first_use->location;
        YamlTree *programs = ensure_member(root, "programs", location);
        if (programs->kind == YAML_MAP)
            TRY(complete_program(ensure_member(programs, name, location), (*template)->embedded_program_settings, err));
    }
    return STATUS_OK;
}

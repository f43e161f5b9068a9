#include "engine/config/declared_settings.h"

#include <string.h>

#include "models/training/program_settings.h"

/* The range of a program's numeric setting. A double represents every integer up to this magnitude. */
constexpr double MAX_SETTING_MAGNITUDE = 9e15;

static bool are_valid_values(const SettingDefinition *setting, const YamlTree *values)
{
    g_autoptr(Axis) axis = axis_new(setting);
    Error err;
    return axis_read_values(axis, values, &err) == STATUS_OK;
}

static bool has_integer_range(const YamlTree *values)
{
    for (size_t i = 0; i < yaml_tree_count_elements(values); i++)
        if (g_regex_match_simple("^-?\\d+ *\\.\\. *-?\\d+$", yaml_tree_get_element(values, i)->text, 0, 0))
            return true;
    return false;
}

static bool has_quoted_value(const YamlTree *values)
{
    for (size_t i = 0; i < yaml_tree_count_elements(values); i++)
        if (yaml_tree_get_element(values, i)->is_quoted)
            return true;
    return false;
}

/* Returns the narrowest type that accepts `values`. An invalid range, such as 5..1, gives a numeric type, so that
   reading its axis reports the error. */
static SettingType infer_type(SettingDefinition setting, const YamlTree *values)
{
    if (values->kind == YAML_MAP)
        return yaml_tree_find_member(values, "integer") ? SETTING_INTEGER : SETTING_DOUBLE;
    if (has_integer_range(values))
        return SETTING_INTEGER;
    for (setting.type = SETTING_INTEGER; !has_quoted_value(values) && setting.type <= SETTING_DOUBLE; setting.type++)
        if (are_valid_values(&setting, values))
            return setting.type;
    return SETTING_STRING;
}

static const YamlTree *find_axis_values(const YamlTree *root, const char *name)
{
    return yaml_tree_find_member(yaml_tree_find_member(root, "sweep"), name);
}

bool declared_settings_is_name_free(const ModelRegistry *registry, const char *name)
{
    const SettingDefinition *setting = model_registry_find_setting(registry, name);
    return !setting || (setting->is_used_by_all_models && ablation_is_setting_of_model(setting->name, nullptr));
}

void declared_settings_define(ModelRegistry *registry, const YamlTree *root, const char *name)
{
    SettingDefinition setting = {.name = name, .min = -MAX_SETTING_MAGNITUDE, .max = MAX_SETTING_MAGNITUDE};
    const YamlTree *values = find_axis_values(root, name), *programs = yaml_tree_find_member(root, "programs");
    setting.type = values ? infer_type(setting, values) : SETTING_INTEGER;
    for (size_t i = 0; !values && i < programs->children->len; i++) {
        const YamlTree *defaults = yaml_tree_find_member(yaml_tree_get_child(programs, i), "settings");
        const YamlTree *value = yaml_tree_find_member(defaults, name);
        if (value)
            setting.type = MAX(setting.type, infer_type(setting, value));
    }
    if (model_registry_find_setting(registry, name) && values)
        log_notice("%s: %s is passed to the program that names it, so no model is ablated; to ablate the models, "
                   "remove it from the program.",
                   values->location, name);
    setting.name = program_setting_get_stored_name(values ? values->key : name);
    model_registry_add_setting(registry, setting);
}

/* Returns the JSON text of the unquoted YAML scalar `text`, or nullptr if it is a string. */
static const char *get_json_literal(const char *text)
{
    if (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0)
        return g_ascii_tolower(*text) == 't' ? "true" : "false";
    if (string_list_contains(STRING_LIST("", "~", "null", "Null", "NULL"), text))
        return "null";
    return g_regex_match_simple("^-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?$", text, 0, 0) ? text : nullptr;
}

/* Records the type that each scalar of `values` has in YAML, where that of `setting` differs. */
static void add_literals(ModelDeclaration *declaration, const SettingDefinition *setting, const YamlTree *values)
{
    for (size_t i = 0; i < yaml_tree_count_elements(values); i++) {
        const YamlTree *node = yaml_tree_get_element(values, i);
        Value value;
        Error ignored_error;
        if (node->kind != YAML_SCALAR || setting_parse_value(setting, node->text, &value, &ignored_error) != STATUS_OK)
            continue;
        const char *literal = node->is_quoted ? nullptr : get_json_literal(node->text);
        if (setting->type == SETTING_BOOL)
            literal = value.integer ? "true" : "false";
        if (literal)
            program_setting_add_literal(declaration, setting->name, value, literal);
    }
}

static Status check_name(const ModelRegistry *registry, const YamlTree *node, Error *err)
{
    static const char *const JOB_NAMES[] = {"model",   "relation", "seed", "fold", "folds", "fold_seed", "id",
                                            "classes", "train",    "dev",  "test", "out",   "tmp",       nullptr};
    if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*$", node->key, 0, 0))
        return INPUT_ERROR(err, "%s: settings: \"%s\" is not a valid name; use letters, digits and _", node->location,
                           node->key);
    const SettingDefinition *setting = model_registry_find_setting(registry, node->key);
    g_autofree char *lower_case = g_ascii_strdown(node->key, -1);
    if (string_list_contains(JOB_NAMES, lower_case) || (setting && setting->is_file_label))
        return INPUT_ERROR(err,
                           "%s: settings: \"%s\" is a name that the sweep defines; rename it, for example to %s_name",
                           node->location, node->key, node->key);
    if (node->kind != YAML_SCALAR)
        return INPUT_ERROR(
            err, "%s: settings: %s must have one default value; list several under sweep:", node->location, node->key);
    return STATUS_OK;
}

static Status read_setting(ModelRegistry *registry, const YamlTree *root, const YamlTree *node,
                           ModelDeclaration *declaration, Error *err)
{
    TRY(check_name(registry, node, err));
    const char *stored_name = program_setting_get_stored_name(node->key);
    if (declared_settings_is_name_free(registry, stored_name))
        declared_settings_define(registry, root, node->key);
    const SettingDefinition *setting = model_registry_find_setting(registry, stored_name);
    declaration->setting_names = string_list_append(declaration->setting_names, setting->name);
    const YamlTree *values = find_axis_values(root, node->key);
    if (*declaration->function)
        add_literals(declaration, setting, values ? values : node);
    if (values)
        return STATUS_OK;
    Value value;
    if (setting_parse_value(setting, node->text, &value, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: settings: %s. It is a built-in setting; to define your own, use another name",
                           node->location, err->message);
    program_setting_set_default(declaration, setting->name, value);
    return STATUS_OK;
}

Status declared_settings_read(ModelRegistry *registry, const YamlTree *root, const YamlTree *settings,
                              ModelDeclaration *declaration, Error *err)
{
    if (settings && settings->kind != YAML_MAP)
        return INPUT_ERROR(err, "%s: settings must be a map of default values, such as {learning_rate: 2e-5}",
                           settings->location);
    for (size_t i = 0; settings && i < settings->children->len; i++)
        TRY(read_setting(registry, root, yaml_tree_get_child(settings, i), declaration, err));
    return STATUS_OK;
}

static void rename_if_declared(const ModelRegistry *registry, const char **name)
{
    const char *stored_name = program_setting_get_stored_name(*name);
    if (model_registry_find_setting(registry, stored_name))
        *name = stored_name;
}

void declared_settings_rename_reserved(const ModelRegistry *registry, const YamlTree *root)
{
    const YamlTree *sweep = yaml_tree_find_member(root, "sweep");
    for (size_t i = 0; sweep && i < sweep->children->len; i++)
        rename_if_declared(registry, &yaml_tree_get_child(sweep, i)->key);
    YamlTree *by = yaml_tree_find_member(root, "by");
    for (size_t i = 0; by && i < yaml_tree_count_elements(by); i++)
        rename_if_declared(registry, &(by->kind == YAML_LIST ? yaml_tree_get_child(by, i) : by)->text);
}

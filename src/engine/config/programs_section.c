/* The section `programs:`, and the settings that the placeholders of its commands introduce. */
#include <string.h>

#include "core/base/placeholders.h"
#include "engine/config/declared_settings.h"
#include "engine/config/duration.h"
#include "engine/config/embedded_programs.h"
#include "engine/config/resources_section.h"
#include "engine/config/sections.h"
#include "models/training/program_settings.h"

constexpr double DEFAULT_GRACE_SECONDS = 60;

/* The placeholders that every job has in addition to its settings. */
static const char *const JOB_PLACEHOLDERS[] = {"train", "dev", "test", "out", "tmp", "fold", "classes", nullptr};
/* These are placeholders too, unless the sweep defines a setting with the same name. */
static const char *const WORKSPACE_PLACEHOLDERS[] = {"job_id", "checkpoint_directory", "output_directory",
                                                     "metrics_file", nullptr};

static Status reject_unknown_placeholder(const YamlTree *command, const YamlTree *sweep, const char *name, Error *err)
{
    g_autoptr(GPtrArray) valid_names = g_ptr_array_new_null_terminated(0, nullptr, true);
    for (StringList placeholder = JOB_PLACEHOLDERS; *placeholder; placeholder++)
        g_ptr_array_add(valid_names, (char *)*placeholder);
    for (StringList placeholder = WORKSPACE_PLACEHOLDERS; *placeholder; placeholder++)
        g_ptr_array_add(valid_names, (char *)*placeholder);
    g_ptr_array_add(valid_names, "seed");
    g_ptr_array_add(valid_names, "relation");
    for (size_t i = 0; sweep && i < sweep->children->len; i++)
        g_ptr_array_add(valid_names, (char *)yaml_tree_get_child(sweep, i)->key);
    return INPUT_ERROR(err,
                       "%s: the placeholder {%s} has no value; did you mean {%s}? Otherwise add \"%s: VALUE\" under "
                       "sweep:, or write {{%s}} for the literal text",
                       command->location, name, string_find_nearest(name, (StringList)valid_names->pdata), name, name);
}

/* Adds the setting for the placeholder `name` to `declaration`, and to the registry if it is new. */
static Status add_placeholder_setting(ModelRegistry *registry, const YamlTree *command, const YamlTree *root,
                                      const char *name, ModelDeclaration *declaration, Error *err)
{
    const SettingDefinition *declared = model_registry_find_setting(registry, program_setting_get_stored_name(name));
    const YamlTree *sweep = yaml_tree_find_member(root, "sweep"), *values = yaml_tree_find_member(sweep, name);
    if ((declared && string_list_contains(declaration->setting_names, declared->name)) ||
        (!values && string_list_contains(WORKSPACE_PLACEHOLDERS, name)))
        return STATUS_OK;
    const SettingDefinition *setting = model_registry_find_setting(registry, name);
    if (setting ? setting->is_file_label : program_setting_is_reserved(name))
        return INPUT_ERROR(err,
                           "%s: \"%s\" is a reserved column of the results file; rename the setting, for example to %s",
                           command->location, name,
                           strcmp(name, "epochs") == 0 ? "max_epochs" : string_intern_printf("%s_value", name));
    bool is_builtin = setting && setting->help;
    if (!is_builtin && !values)
        return reject_unknown_placeholder(command, sweep, name, err);
    if (declared_settings_is_name_free(registry, name) && values) {
        declared_settings_define(registry, root, name);
        setting = model_registry_find_setting(registry, name);
    }
    g_assert(setting); /* an undefined name is free, and has values here */
    declaration->setting_names = string_list_append(declaration->setting_names, setting->name);
    return STATUS_OK;
}

/* Sets `*argument` to the interned text of `node`. YAML parses an unquoted {train} as a map with one empty member. */
static Status read_argument(const YamlTree *node, const char **argument, Error *err)
{
    const YamlTree *member =
        node->kind == YAML_MAP && node->children->len == 1 ? yaml_tree_get_child(node, 0) : nullptr;
    bool is_unquoted_placeholder = member && member->kind == YAML_SCALAR && !*member->text;
    if (!is_unquoted_placeholder && node->kind != YAML_SCALAR)
        return INPUT_ERROR(err, "%s: command: each argument must be a string; put it in quotes", node->location);
    *argument = is_unquoted_placeholder ? string_intern_printf("{%s}", member->key) : node->text;
    return STATUS_OK;
}

/* Sets the command and setting_names of `declaration`. */
static Status read_command(ModelRegistry *registry, const YamlTree *command, const YamlTree *root,
                           ModelDeclaration *declaration, Error *err)
{
    if (command->kind != YAML_LIST || !command->children->len)
        return INPUT_ERROR(err,
                           "%s: a command must be a list of arguments, because it is not run by a shell; write "
                           "[python3, train.py, \"{train}\", \"{dev}\", \"{test}\", \"{out}\"]",
                           command->location);
    g_autofree const char **arguments = g_new0(const char *, command->children->len + 1);
    g_autoptr(Row) placeholders = row_new();
    for (size_t i = 0; i < command->children->len; i++) {
        const YamlTree *node = yaml_tree_get_child(command, i);
        TRY(read_argument(node, &arguments[i], err));
        if (placeholders_collect_names(arguments[i], placeholders) && i == 0)
            return INPUT_ERROR(
                err,
                "%s: command: the executable \"%s\" cannot contain a placeholder; define one program for "
                "each executable",
                node->location, arguments[i]);
    }
    for (size_t i = 0; i < placeholders->field_count; i++) {
        const char *name = placeholders->fields[i].name;
        if (!string_list_contains(JOB_PLACEHOLDERS, name))
            TRY(add_placeholder_setting(registry, command, root, name, declaration, err));
    }
    if (!row_find_value(placeholders, "out"))
        return INPUT_ERROR(err, "%s: the command has no output path for its probabilities; add the argument \"{out}\"",
                           command->location);
    declaration->command = string_list_intern(arguments);
    return STATUS_OK;
}

/* Sets the kind of `declaration` from the value of `deterministic`, which may be nullptr. */
static Status read_kind(const YamlTree *deterministic, ModelDeclaration *declaration, Error *err)
{
    static const SettingDefinition DETERMINISTIC_KEY = {.name = "deterministic", .type = SETTING_BOOL};
    declaration->kind = DECLARATION_PROGRAM;
    if (!deterministic)
        return STATUS_OK;
    Value is_deterministic;
    if (setting_parse_value(&DETERMINISTIC_KEY, deterministic->text, &is_deterministic, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: %s", deterministic->location, err->message);
    if (!is_deterministic.integer)
        return STATUS_OK;
    if (string_list_contains(declaration->setting_names, "seed"))
        return INPUT_ERROR(err,
                           "%s: a deterministic program runs once for all seeds, so its command cannot contain {seed}; "
                           "remove {seed} or deterministic",
                           deterministic->location);
    declaration->kind = DECLARATION_DETERMINISTIC_PROGRAM;
    return STATUS_OK;
}

/* Sets the dependency_paths of `declaration` from the value of `files`, which may be nullptr. */
static Status read_files(const SweepConfig *config, const YamlTree *files, ModelDeclaration *declaration, Error *err)
{
    size_t file_count = files ? yaml_tree_count_elements(files) : 0;
    g_autofree const char **paths = g_new0(const char *, file_count + 1);
    for (size_t i = 0; i < file_count; i++) {
        const YamlTree *file = yaml_tree_get_element(files, i);
        TRY(yaml_tree_require_scalar(file, "files", err));
        paths[i] = data_section_resolve_path(config, file->text, file->location);
    }
    declaration->dependency_paths = string_list_intern(paths);
    return STATUS_OK;
}

/* Sets the command of `declaration` to the interpreter `python`, which may be nullptr. */
static Status read_python(const YamlTree *python, ModelDeclaration *declaration, Error *err)
{
    if (python)
        TRY(yaml_tree_require_scalar(python, "python", err));
    declaration->command = string_list_intern(STRING_LIST(python ? python->text : "python3"));
    return STATUS_OK;
}

/* Sets the function of `declaration`, and its command to the interpreter, from the keys of `program`. */
static Status read_function(const YamlTree *program, ModelDeclaration *declaration, Error *err)
{
    const YamlTree *function = yaml_tree_find_member(program, "function"),
                   *python = yaml_tree_find_member(program, "python");
    if (!function)
        return python ? INPUT_ERROR(err, "%s: python applies only to a function; make it the first item of command",
                                    python->location)
                      : STATUS_OK;
    if (yaml_tree_find_member(program, "command"))
        return INPUT_ERROR(err, "%s: a program has either a function or a command; remove one of them",
                           function->location);
    if (!g_regex_match_simple("^(.+\\.py|[\\w.]+):\\w+$", function->text, 0, 0))
        return INPUT_ERROR(
            err, "%s: function: \"%s\" does not specify a function; write train.py:train or package.module:train",
            function->location, function->text);
    declaration->function = function->text;
    return read_python(python, declaration, err);
}

/* Reads the `version` and `raw_text` of `program`, and the top-level keys that apply to every program. */
static Status read_options(const YamlTree *root, const YamlTree *program, ModelDeclaration *declaration, Error *err)
{
    const YamlTree *version = yaml_tree_find_member(program, "version");
    if (version) {
        TRY(yaml_tree_require_scalar(version, "version", err));
        declaration->version = version->text;
    }
    static const SettingDefinition RAW_TEXT_KEY = {.name = "raw_text", .type = SETTING_BOOL, .default_text = "false"};
    Value uses_raw_text;
    TRY(top_level_keys_read_scalar(program, &RAW_TEXT_KEY, &uses_raw_text, err));
    declaration->uses_raw_text = uses_raw_text.integer;
    if (!yaml_tree_find_member(root, KEEP_WEIGHTS_KEY.name))
        declaration->keep_weights = KEEP_WEIGHTS_BEST;
    const YamlTree *grace_period = yaml_tree_find_member(root, "termination_grace_period");
    declaration->grace_seconds = DEFAULT_GRACE_SECONDS;
    if (grace_period && (!duration_parse_seconds(grace_period->text, &declaration->grace_seconds) ||
                         !(declaration->grace_seconds >= 0)))
        return INPUT_ERROR(err, "%s: termination_grace_period: \"%s\" is not a duration; write it as 60, 2m or 2:00",
                           grace_period->location, grace_period->text);
    return STATUS_OK;
}

/* `program` is a map, or only the value of its `command`. */
static Status read_program(SweepConfig *config, const YamlTree *program, const YamlTree *root, Error *err)
{
    const YamlTree *map = program->kind == YAML_MAP ? program : nullptr;
    if (map)
        TRY(yaml_tree_require_map(map,
                                  STRING_LIST("command", "function", "python", "settings", "resources", "files",
                                              "version", "deterministic", "raw_text"),
                                  err));
    g_autoptr(ModelDeclaration) declaration = model_declaration_new();
    declaration->name = program->key;
    declaration->location = program->location;
    declaration->working_directory = data_section_resolve_path(config, ".", "");
    const YamlTree *command = yaml_tree_find_member(map, "command");
    const ModelComponent *embedded = embedded_programs_find_template(config->registry, program);
    TRY(embedded ? read_python(yaml_tree_find_member(map, "python"), declaration, err)
                 : read_function(map, declaration, err));
    TRY(declared_settings_read(config->registry, root, yaml_tree_find_member(map, "settings"), declaration, err));
    if (!embedded && !*declaration->function)
        TRY(read_command(config->registry, command ? command : program, root, declaration, err));
    TRY(resources_section_read(yaml_tree_find_member(map, "resources"), &declaration->resources, err));
    TRY(read_options(root, map, declaration, err));
    TRY(read_kind(yaml_tree_find_member(map, "deterministic"), declaration, err));
    if (embedded) { /* the name of a template is that of its kind */
        declaration->name = embedded->name;
        DeclarationKind_codec.decode(value_from_string(embedded->name), &declaration->kind);
    }
    TRY(read_files(config, yaml_tree_find_member(map, "files"), declaration, err));
    if (model_registry_add_component(config->registry, declaration, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: %s", program->location, err->message);
    return STATUS_OK;
}

Status programs_section_read(SweepConfig *config, const YamlTree *root, Error *err)
{
    TRY(embedded_programs_add_defaults(config->registry, (YamlTree *)root, err));
    const YamlTree *programs = yaml_tree_find_member(root, "programs");
    if (!programs)
        return STATUS_OK;
    if (programs->kind != YAML_MAP)
        return INPUT_ERROR(err, "%s: each program requires a name; write \"programs: {mine: {command: [...]}}\"",
                           programs->location);
    for (size_t i = 0; i < programs->children->len; i++)
        TRY(read_program(config, yaml_tree_get_child(programs, i), root, err));
    declared_settings_rename_reserved(config->registry, root);
    return STATUS_OK;
}

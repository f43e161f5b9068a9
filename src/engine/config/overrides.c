/* --set KEY=VALUE, which modifies the YAML tree of the sweep file before its sections are read. */
#include <string.h>

#include "engine/config/sections.h"

/* Returns the section that contains the first component of the dotted key `key_path`, or nullptr for the top level. */
static const char *find_section(const YamlTree *root, char *const *key_path, const ModelRegistry *registry)
{
    g_autofree char *key = g_ascii_strdown(key_path[0], -1);
    /* A program's setting may have the name of a key in another section, such as alpha. */
    if (!key_path[1] && yaml_tree_find_member(yaml_tree_find_member(root, "sweep"), key) &&
        !string_list_contains(STRING_LIST("folds", "fold_seed", "vectors"), key))
        return "sweep";
    if (string_list_contains(SEARCH_KEY_NAMES, key))
        return "search";
    if (string_list_contains(sweep_keys_list_top_level(), key))
        return nullptr;
    return string_list_contains(sweep_keys_list_data(registry), key) ? "data" : "sweep";
}

/* If `accepts_list`, comma-separated values form a list without brackets, and a value may be quoted. */
static Status parse_value(const char *text, const char *location, bool accepts_list, YamlTree **value, Error *err)
{
    if (text[0] == '[' || text[0] == '{')
        return yaml_tree_parse(text, location, false, value, err);
    if (!accepts_list || (!strchr(text, ',') && !g_regex_match_simple("^([\"']).*\\1$", text, 0, 0))) {
        *value = yaml_tree_new(YAML_SCALAR, text, location);
        return STATUS_OK;
    }
    g_autofree char *list = g_strconcat("[", text, "]", nullptr);
    return yaml_tree_parse(list, location, false, value, err);
}

/* Returns the member `key` of `parent`, after replacing it by an empty map unless it is a map. */
static YamlTree *ensure_map(YamlTree *parent, const char *key, const char *location)
{
    const YamlTree *member = yaml_tree_find_member(parent, key);
    if (!member || member->kind != YAML_MAP)
        yaml_tree_set_member(parent, key, yaml_tree_new(YAML_MAP, "", location));
    YamlTree *map = yaml_tree_find_member(parent, key);
    yaml_tree_unshare_children(map);
    return map;
}

static Status apply_override(YamlTree *root, const char *override, const ModelRegistry *registry, Error *err)
{
    g_autofree char *location = g_strconcat(OVERRIDE_LOCATION_PREFIX, override, nullptr);
    g_auto(GStrv) key_and_value = g_strsplit(override, "=", 2);
    if (!key_and_value[0] || !*g_strstrip(key_and_value[0]) || !key_and_value[1])
        return INPUT_ERROR(err, "%s: expected KEY=VALUE; for example, --set seed=1..20", location);
    const char *value_text = g_strstrip(key_and_value[1]);
    g_auto(GStrv) key_path = g_strsplit(key_and_value[0], ".", YAML_MAX_DEPTH);

    const char *section = find_section(root, key_path, registry);
    YamlTree *map = section ? ensure_map(root, section, location) : root;
    size_t depth = 0;
    for (; key_path[depth + 1]; depth++)
        map = ensure_map(map, key_path[depth], location);
    const char *key = key_path[depth];

    YamlTree *sweep = yaml_tree_find_member(root, "sweep");
    bool is_vectors_file = strcmp(key, "vectors") == 0 && g_file_test(value_text, G_FILE_TEST_EXISTS);
    bool accepts_list = !is_vectors_file && (map == sweep || string_list_contains(STRING_LIST("by", "vectors"), key));
    YamlTree *value;
    TRY(parse_value(value_text, location, accepts_list, &value, err));
    if (sweep && sweep != map && depth == 0) /* folds, fold_seed and vectors are also valid under sweep: */
        g_ptr_array_remove(sweep->children, yaml_tree_find_member(sweep, key));
    yaml_tree_set_member(map, key, value);
    return STATUS_OK;
}

Status overrides_apply_all(YamlTree *root, StringList overrides, const ModelRegistry *registry, Error *err)
{
    for (; overrides && *overrides; overrides++)
        TRY(apply_override(root, *overrides, registry, err));
    return STATUS_OK;
}

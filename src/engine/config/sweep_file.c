/* Reads a sweep file: parses its YAML, applies the overrides, and calls the reader of each section. */
#include "engine/config/sweep_file.h"

#include "core/io/text_file.h"
#include "engine/config/key_synonyms.h"
#include "engine/config/sections.h"
#include "engine/config/unused_settings.h"

typedef enum SweepSection : uint8_t { SECTION_TOP_LEVEL, SECTION_DATA, SECTION_SWEEP } SweepSection;

static const char *const SECTION_DESCRIPTIONS[] = {
    [SECTION_TOP_LEVEL] = "at the top level", [SECTION_DATA] = "under data:", [SECTION_SWEEP] = "under sweep:"};

static Status read_file_text(const char *path, GString *text, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    for (char *line;;) {
        TRY(text_file_read_line(file, &line, err));
        if (!line) {
            g_string_replace(text, "\u00a0", " ", 0); /* text copied from a web page may contain no-break spaces */
            return STATUS_OK;
        }
        if (g_str_has_prefix(line, "```"))
            return INPUT_ERROR(err, "%s:%zu: this line is a Markdown code fence, not YAML; remove it", path,
                               text_file_get_line_number(file));
        g_string_append_c(g_string_append(text, line), '\n');
        if (text->len > YAML_MAX_FILE_BYTES)
            return INPUT_ERROR(err,
                               "%s: the file exceeds %zu bytes, the limit for a sweep file; specify the YAML file, not "
                               "a data file",
                               path, YAML_MAX_FILE_BYTES);
    }
}

/* `key` is in lower case. */
static bool is_key_of_section(const ModelRegistry *registry, SweepSection section, const char *key)
{
    if (section == SECTION_SWEEP)
        return model_registry_find_setting(registry, key);
    return string_list_contains(section == SECTION_DATA ? sweep_keys_list_data(registry) : sweep_keys_list_top_level(),
                                key);
}

/* Rejects a key of `map` that is valid only in a section other than `section`, or is a synonym of a valid key. `map`
 * may be nullptr. */
static Status check_misplaced_keys(const ModelRegistry *registry, const YamlTree *map, SweepSection section, Error *err)
{
    static const SweepSection SEARCH_ORDER[] = {SECTION_DATA, SECTION_TOP_LEVEL, SECTION_SWEEP};
    for (size_t i = 0; map && map->kind == YAML_MAP && i < map->children->len; i++) {
        const YamlTree *member = yaml_tree_get_child(map, i);
        g_autofree char *key = g_ascii_strdown(member->key, -1);
        if (is_key_of_section(registry, section, key))
            continue;
        if (section == SECTION_SWEEP && g_str_equal(key, "corpus"))
            return INPUT_ERROR(err,
                               "%s: corpus selects entries of corpora:, but the file has no such key; add it, or "
                               "specify one corpus as pairs under data:",
                               member->location);
        for (size_t k = 0; k < G_N_ELEMENTS(SEARCH_ORDER); k++)
            if (is_key_of_section(registry, SEARCH_ORDER[k], key))
                return INPUT_ERROR(err, "%s: \"%s\" belongs %s; move it, or correct its indentation", member->location,
                                   member->key, SECTION_DESCRIPTIONS[SEARCH_ORDER[k]]);
        const char *intended_key = key_synonyms_find_key(key);
        for (size_t k = 0; intended_key && k < G_N_ELEMENTS(SEARCH_ORDER); k++)
            if (is_key_of_section(registry, SEARCH_ORDER[k], intended_key))
                return INPUT_ERROR(err, "%s: \"%s\" is not a key; did you mean \"%s\"? It belongs %s", member->location,
                                   member->key, intended_key, SECTION_DESCRIPTIONS[SEARCH_ORDER[k]]);
    }
    return STATUS_OK;
}

/* Removes top-level members such as "defaults: &defaults", which exist only for their aliases. */
static void remove_anchor_definitions(YamlTree *root)
{
    for (guint i = root->children->len; i-- > 0;) {
        const YamlTree *member = yaml_tree_get_child(root, i);
        g_autofree char *key = g_ascii_strdown(member->key, -1);
        if (member->is_aliased && !string_list_contains(sweep_keys_list_top_level(), key))
            g_ptr_array_remove_index(root->children, i);
    }
}

static Status read_sections(SweepConfig *config, const YamlTree *root, Error *err)
{
    ModelRegistry *registry = config->registry;
    TRY(check_misplaced_keys(registry, root, SECTION_TOP_LEVEL, err));
    TRY(yaml_tree_require_map(root, sweep_keys_list_top_level(), err));
    TRY(check_misplaced_keys(registry, yaml_tree_find_member(root, "data"), SECTION_DATA, err));

    corpora_section_add_setting(config, root);
    TRY(programs_section_read(config, root, err)); /* before the axes are created, since it adds settings */
    const GPtrArray *settings = model_registry_get_settings(registry);
    for (size_t i = 0; i < settings->len; i++)
        g_ptr_array_add(config->axes, axis_new(settings->pdata[i]));

    TRY(data_section_read(config, root, err));
    TRY(check_misplaced_keys(registry, yaml_tree_find_member(root, "sweep"), SECTION_SWEEP, err));
    TRY(sweep_section_read(config, root, err));
    TRY(top_level_keys_read(config, root, err));
    return corpora_section_read(config, root, err);
}

static Status parse_text(const char *text, const char *path, StringList overrides, ModelRegistry *registry,
                         bool is_for_evaluation, SweepConfig **config, Error *err)
{
    g_autoptr(YamlTree) root = nullptr;
    TRY(yaml_tree_parse(text, path, true, &root, err));
    remove_anchor_definitions(root);
    if (root->kind == YAML_MAP)
        TRY(overrides_apply_all(root, overrides, registry, err));

    g_autoptr(SweepConfig) new_config = g_new(SweepConfig, 1);
    *new_config = (SweepConfig){.path = string_intern(path),
                                .registry = registry,
                                .data_options = data_option_array_new(),
                                .corpus_options = row_new(),
                                .setting_locations = row_new(),
                                .axes = g_ptr_array_new_with_free_func((GDestroyNotify)axis_free),
                                .metadata = sweep_metadata_new(),
                                .corpora = g_ptr_array_new_with_free_func((GDestroyNotify)sweep_config_free),
                                .is_for_evaluation = is_for_evaluation,
                                .corpus_name = ""};
    data_options_put(new_config->data_options, SWEEP_PATH_OPTION, nullptr, path);
    new_config->metadata->sweep_file_text = string_intern(text);
    new_config->metadata->overrides_text = string_list_join(overrides, "\n");
    TRY(read_sections(new_config, root, err));
    unused_settings_log_notices(new_config);
    *config = g_steal_pointer(&new_config);
    return STATUS_OK;
}

Status sweep_config_read(const char *path, const char *const *overrides, ModelRegistry *registry, SweepConfig **config,
                         Error *err)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    TRY(read_file_text(path, text, err));
    return parse_text(text->str, path, overrides, registry, false, config, err);
}

Status sweep_file_read_for_evaluation(const char *path, const char *text, StringList overrides, ModelRegistry *registry,
                                      SweepConfig **config, Error *err)
{
    g_autoptr(GString) file_text = g_string_new(text);
    if (!text)
        TRY(read_file_text(path, file_text, err));
    return parse_text(file_text->str, path, overrides, registry, true, config, err);
}

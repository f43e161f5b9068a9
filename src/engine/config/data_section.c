/* The keys under `data:`. */
#include <stdlib.h>

#include "data/corpus/corpus_option.h"
#include "engine/config/sections.h"
#include "models/training/word_table.h"

const char *data_section_resolve_path(const SweepConfig *config, const char *path, const char *location)
{
    g_autofree char *sweep_directory = g_path_get_dirname(config->path), *working_directory = g_get_current_dir();
    const char *base_directory =
        g_str_has_prefix(location, OVERRIDE_LOCATION_PREFIX) ? working_directory : sweep_directory;
    if (g_str_has_prefix(path, "~/")) {
        base_directory = g_get_home_dir();
        path += 2;
    }
    /* Symbolic links are resolved first, so that ".." has the same meaning as for the operating system. */
    g_autofree char *real_directory = realpath(base_directory, nullptr);
    g_autofree char *absolute_path = g_canonicalize_filename(path, real_directory ? real_directory : working_directory);
    return string_intern(absolute_path);
}

/* Whether the path exists is checked only when a model requires it. */
static void add_path_option(SweepConfig *config, const char *name, const char *qualifier, const char *path,
                            const char *location)
{
    data_options_put(config->data_options, name, qualifier, data_section_resolve_path(config, path, location))
        ->location = location;
}

static Status read_path(SweepConfig *config, const YamlTree *node, const char *name, const char *qualifier, Error *err)
{
    g_autofree char *key = g_strjoin(".", name, qualifier, nullptr);
    TRY(yaml_tree_require_scalar(node, key, err));
    add_path_option(config, name, qualifier, node->text, node->location);
    return STATUS_OK;
}

static Status read_pairs(SweepConfig *config, const YamlTree *pairs, Error *err)
{
    if (pairs->kind != YAML_MAP)
        return read_path(config, pairs, "pairs", nullptr, err);
    TRY(yaml_tree_require_map(pairs, STRING_LIST("train", "dev", "test"), err));
    for (Split split = SPLIT_TRAIN; split < SPLIT_NONE; split++) {
        const YamlTree *file = yaml_tree_find_member(pairs, split_get_name(split));
        if (file)
            TRY(read_path(config, file, "pairs", split_get_name(split), err));
    }
    return STATUS_OK;
}

/* Adds a component for each feature file of `map`, unless another corpus has one with that name. */
static Status declare_features(SweepConfig *config, const YamlTree *map, Error *err)
{
    const YamlTree *features = map && map->kind == YAML_MAP ? yaml_tree_find_member(map, "features") : nullptr;
    if (!features)
        return STATUS_OK;
    if (features->kind != YAML_MAP)
        return INPUT_ERROR(err, "%s: each feature file requires a name; write \"features: {bert: bert.npy}\"",
                           features->location);
    for (size_t i = 0; i < features->children->len; i++) {
        const YamlTree *file = yaml_tree_get_child(features, i);
        const ModelDeclaration *existing =
            model_declarations_find(model_registry_get_declarations(config->registry), file->key);
        if (existing && existing->kind == DECLARATION_FEATURES)
            continue;
        g_autoptr(ModelDeclaration) declaration = model_declaration_new();
        declaration->name = file->key;
        declaration->kind = DECLARATION_FEATURES;
        declaration->location = file->location;
        if (model_registry_add_component(config->registry, declaration, err) != STATUS_OK)
            return INPUT_ERROR(err, "%s: %s", file->location, err->message);
    }
    return STATUS_OK;
}

Status data_section_read_vectors(SweepConfig *config, const YamlTree *files, Error *err)
{
    Axis *axis = sweep_config_find_axis(config, "vectors");
    TRY(axis_read_values(axis, files, err));
    /* The labels are the base names if those are distinct, and otherwise the paths as written. */
    g_autoptr(GHashTable) base_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < axis->values->len; i++)
        g_hash_table_add(base_names, g_path_get_basename(axis_get_value(axis, i)->string));
    bool are_base_names_distinct = g_hash_table_size(base_names) == axis->values->len;
    for (size_t i = 0; i < axis->values->len; i++) {
        const char *path = axis_get_value(axis, i)->string;
        if (g_ascii_strcasecmp(path, NO_VECTORS_LABEL) == 0) {
            *axis_get_value(axis, i) = value_from_string(NO_VECTORS_LABEL);
            continue;
        }
        bool uses_base_name = are_base_names_distinct && !g_str_has_suffix(path, "/none");
        g_autofree char *label = uses_base_name ? g_path_get_basename(path) : g_strdup(path);
        add_path_option(config, "vectors", label, path, files->location);
        *axis_get_value(axis, i) = value_from_string(label);
    }
    return STATUS_OK;
}

static Status read_model_key(SweepConfig *config, const YamlTree *node, const DataKeyDefinition *key, Error *err)
{
    if (key->is_path)
        return read_path(config, node, key->name, nullptr, err);
    TRY(yaml_tree_require_scalar(node, key->name, err));
    data_options_put(config->data_options, key->name, nullptr, node->text);
    return STATUS_OK;
}

static Status read_corpus_option(SweepConfig *config, const YamlTree *node, const char *name, Error *err)
{
    g_autoptr(GString) value = g_string_new(nullptr);
    for (size_t i = 0; i < yaml_tree_count_elements(node); i++) {
        const YamlTree *element = yaml_tree_get_element(node, i);
        TRY(yaml_tree_require_scalar(element, name, err));
        g_string_append_printf(value, "%s%s", i ? "," : "", element->text);
    }
    if (corpus_option_validate(name, value->str, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: %s", node->location, err->message);
    row_set_string(config->corpus_options, name, value->str);
    return STATUS_OK;
}

Status data_section_read_keys(SweepConfig *config, const YamlTree *data, Error *err)
{
    const YamlTree *node = yaml_tree_find_member(data, "pairs");
    if (node)
        TRY(read_pairs(config, node, err));
    if ((node = yaml_tree_find_member(data, "vectors")))
        TRY(data_section_read_vectors(config, node, err));
    const YamlTree *features = yaml_tree_find_member(data, "features");
    for (size_t i = 0; features && i < features->children->len; i++) {
        const YamlTree *file = yaml_tree_get_child(features, i);
        TRY(read_path(config, file, "features", file->key, err));
    }
    for (const DataKeyDefinition *key = model_registry_get_data_keys(config->registry); key->name; key++)
        if ((node = yaml_tree_find_member(data, key->name)))
            TRY(read_model_key(config, node, key, err));
    for (const CorpusOption *option = CORPUS_OPTIONS; option->name; option++)
        if ((node = yaml_tree_find_member(data, option->name)))
            TRY(read_corpus_option(config, node, option->name, err));
    return STATUS_OK;
}

Status data_section_read(SweepConfig *config, const YamlTree *root, Error *err)
{
    const YamlTree *data = yaml_tree_find_member(root, "data"), *corpora = yaml_tree_find_member(root, "corpora");
    if (data)
        TRY(yaml_tree_require_map(data, sweep_keys_list_data(config->registry), err));
    const YamlTree *pairs = yaml_tree_find_member(data, "pairs");
    if (!corpora && (!pairs || (pairs->kind == YAML_MAP && !pairs->children->len)))
        return INPUT_ERROR(
            err, "%s: no corpus is specified; add \"pairs: FILE\" under data:", data ? data->location : config->path);
    TRY(declare_features(config, data, err));
    for (size_t i = 0; corpora && i < corpora->children->len; i++)
        TRY(declare_features(config, yaml_tree_get_child(corpora, i), err));
    return data_section_read_keys(config, data, err);
}

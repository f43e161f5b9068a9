/* The section `sweep:`, which gives the values of each axis. */
#include "engine/config/sections.h"

static Status reject_duplicate_key(const YamlTree *node, const char *name, const Axis *axis, Error *err)
{
    return INPUT_ERROR(err, "%s: \"%s\" is also specified at %s; remove one of them", node->location, name,
                       axis->location);
}

static bool is_automatic_seed(const Axis *axis, const YamlTree *node)
{
    return g_str_equal(axis->setting->name, "seed") && node->kind == YAML_SCALAR &&
           g_ascii_strcasecmp(node->text, "auto") == 0;
}

/* Sets `axis` to the seeds 1..max_seeds, of which the selector runs a prefix. `node` is the value "auto". */
static Status read_automatic_seeds(SweepConfig *config, Axis *axis, const YamlTree *root, const YamlTree *node,
                                   Error *err)
{
    Value max_seeds;
    TRY(top_level_keys_read_scalar(root, &MAX_SEEDS_KEY, &max_seeds, err));
    config->metadata->max_seed_count = max_seeds.integer;
    g_autofree char *range_text = g_strdup_printf("1..%d", (int)max_seeds.integer);
    g_autoptr(YamlTree) range = yaml_tree_new(YAML_SCALAR, range_text, node->location);
    return axis_read_values(axis, range, err);
}

static Status read_axes(SweepConfig *config, const YamlTree *root, Error *err)
{
    const YamlTree *sweep = yaml_tree_find_member(root, "sweep");
    if (!sweep || (sweep->kind == YAML_SCALAR && !*sweep->text))
        return STATUS_OK;
    g_autofree const char **setting_names = g_new0(const char *, config->axes->len + 1);
    for (size_t i = 0; i < config->axes->len; i++)
        setting_names[i] = ((const Axis *)config->axes->pdata[i])->setting->name;
    TRY(yaml_tree_require_map(sweep, setting_names, err));
    for (size_t i = 0; i < sweep->children->len; i++) {
        const YamlTree *node = yaml_tree_get_child(sweep, i);
        Axis *axis = sweep_config_find_axis(config, node->key);
        if (axis->location)
            return reject_duplicate_key(node, node->key, axis, err);
        if (axis->setting->is_file_label)
            TRY(data_section_read_vectors(config, node, err));
        else if (is_automatic_seed(axis, node))
            TRY(read_automatic_seeds(config, axis, root, node, err));
        else
            TRY(axis_read_values(axis, node, err));
        row_set_string(config->setting_locations, axis->setting->name, node->location);
    }
    return STATUS_OK;
}

/* `name` is folds or fold_seed, which may be at the top level or under `sweep:`. */
static Status read_fold_setting(SweepConfig *config, const YamlTree *root, const char *name, Error *err)
{
    Axis *axis = sweep_config_find_axis(config, name);
    const YamlTree *node = yaml_tree_find_member(root, name);
    if (node && axis->location)
        return reject_duplicate_key(node, name, axis, err);
    if (node)
        TRY(axis_read_values(axis, node, err));
    return STATUS_OK;
}

Status sweep_section_check_folds(SweepConfig *config, Error *err)
{
    for (StringList name = STRING_LIST("folds", "fold_seed"); *name; name++) {
        const Axis *axis = sweep_config_find_axis(config, *name);
        if (axis->values->len > 1)
            return INPUT_ERROR(err,
                               "%s: %s accepts only one value, because all jobs share the folds; remove the others",
                               axis->location, *name);
    }
    size_t fold_count = sweep_config_get_fold_count(config);
    if (fold_count == 1)
        return INPUT_ERROR(err, "%s: folds: 1 leaves no training pairs; use 2 or more",
                           sweep_config_get_location(config, "folds"));
    if (!fold_count) /* so that an unused fold_seed does not change the job ids */
        *axis_get_value(sweep_config_find_axis(config, "fold_seed"), 0) = value_from_integer(0);
    return STATUS_OK;
}

/* Sets the axis `name` from `yaml_text`, unless the sweep specifies it. */
static Status apply_default_values(SweepConfig *config, const char *name, const char *yaml_text, Error *err)
{
    Axis *axis = sweep_config_find_axis(config, name);
    if (axis->location)
        return STATUS_OK;
    g_autoptr(YamlTree) node = nullptr;
    TRY(yaml_tree_parse(yaml_text, config->path, false, &node, err));
    return axis_read_values(axis, node, err);
}

/* Replaces each value of `model` by its canonical name. */
static Status resolve_models(SweepConfig *config, Error *err)
{
    Axis *axis = sweep_config_find_axis(config, "model");
    for (size_t i = 0; i < axis->values->len; i++) {
        const Model *model;
        if (model_registry_resolve_model(config->registry, axis_get_value(axis, i)->string, &model, err) != STATUS_OK)
            return INPUT_ERROR(err, "%s: model: %s", axis->location, err->message);
        *axis_get_value(axis, i) = value_from_string(model->name);
    }
    return STATUS_OK;
}

Status sweep_section_read(SweepConfig *config, const YamlTree *root, Error *err)
{
    TRY(read_axes(config, root, err));
    const YamlTree *max_seeds = yaml_tree_find_member(root, MAX_SEEDS_KEY.name);
    if (max_seeds && !config->metadata->max_seed_count)
        log_notice("%s: max_seeds is ignored, because it applies only to \"seed: auto\".", max_seeds->location);
    TRY(read_fold_setting(config, root, "folds", err));
    TRY(read_fold_setting(config, root, "fold_seed", err));
    if (!yaml_tree_find_member(root, "corpora")) /* otherwise these are defaults, and are checked for each corpus */
        TRY(sweep_section_check_folds(config, err));
    TRY(apply_default_values(config, "seed", "1..10", err));
    TRY(apply_default_values(config, "model", "[frame, word, word+frame]", err));
    return resolve_models(config, err);
}

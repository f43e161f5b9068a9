/* The section `corpora:`. Each entry becomes a copy of the sweep, in which its keys replace those under `data:`. */
#include "core/base/suggestion.h"
#include "core/schema/corpus_description.h"
#include "engine/config/sections.h"

void corpora_section_add_setting(SweepConfig *config, const YamlTree *root)
{
    if (yaml_tree_find_member(root, "corpora"))
        model_registry_add_setting(config->registry, (SettingDefinition){.name = CORPUS_SETTING,
                                                                         .type = SETTING_STRING,
                                                                         .help = "the training corpus",
                                                                         .is_used_by_all_models = true});
}

/* A name is an HDF5 group, a column value and an element of space-separated lists. */
static Status check_name(const YamlTree *entry, Error *err)
{
    if (!g_regex_match_simple("\\A\\w[\\w.+-]{0,99}\\z", entry->key, 0, 0))
        return INPUT_ERROR(err,
                           "%s: \"%s\" is not a valid corpus name; use up to 100 letters, digits and _ . + -, starting "
                           "with a letter or digit",
                           entry->location, entry->key);
    g_autofree char *lower_name = g_ascii_strdown(entry->key, -1);
    if (string_list_contains(STRING_LIST("all", "dev", "test", "pooled"), lower_name))
        return INPUT_ERROR(err, "%s: the corpus name \"%s\" is reserved in results files; choose another name",
                           entry->location, entry->key);
    return STATUS_OK;
}

static SweepConfig *copy_sweep(const SweepConfig *sweep, const char *corpus_name)
{
    SweepConfig *corpus = g_memdup2(sweep, sizeof *sweep);
    corpus->corpus_name = corpus_name;
    corpus->corpora = nullptr;
    corpus->data_options = data_options_select_corpus(sweep->data_options, "");
    corpus->corpus_options = row_copy(sweep->corpus_options);
    corpus->axes = g_ptr_array_new_with_free_func((GDestroyNotify)axis_free);
    for (size_t i = 0; i < sweep->axes->len; i++) {
        Axis *axis = g_memdup2(sweep->axes->pdata[i], sizeof *axis);
        axis->values = g_array_copy(axis->values);
        g_ptr_array_add(corpus->axes, axis);
    }
    Axis *corpus_axis = sweep_config_find_axis(corpus, CORPUS_SETTING);
    g_array_set_size(corpus_axis->values, 1);
    *axis_get_value(corpus_axis, 0) = value_from_string(corpus_name);
    return corpus;
}

/* Removes the defaults of the keys with several files, which the files of `entry` would not overwrite. */
static void remove_replaced_defaults(SweepConfig *corpus, const YamlTree *entry)
{
    for (guint i = corpus->data_options->len; i-- > 0;) {
        const char *name = ((const DataOption *)corpus->data_options->pdata[i])->key.name;
        if (string_list_contains(STRING_LIST("pairs", "vectors"), name) && yaml_tree_find_member(entry, name))
            g_ptr_array_remove_index(corpus->data_options, i);
    }
}

static bool has_pairs_option(const SweepConfig *corpus)
{
    for (size_t i = 0; i < corpus->data_options->len; i++)
        if (g_str_equal(((const DataOption *)corpus->data_options->pdata[i])->key.name, "pairs"))
            return true;
    return false;
}

static Status read_entry(SweepConfig *corpus, const YamlTree *entry, Error *err)
{
    if (entry->kind != YAML_MAP)
        return INPUT_ERROR(err, "%s: the corpus \"%s\" must be a map; write \"%s: {pairs: PATH}\"", entry->location,
                           entry->key, entry->key);
    StringList valid_keys = sweep_keys_list_data(corpus->registry);
    for (StringList key = STRING_LIST("folds", "fold_seed", "test_on"); *key; key++)
        valid_keys = string_list_append(valid_keys, *key);
    TRY(yaml_tree_require_map(entry, valid_keys, err));
    remove_replaced_defaults(corpus, entry);
    TRY(data_section_read_keys(corpus, entry, err));
    if (!has_pairs_option(corpus))
        return INPUT_ERROR(err, "%s: the corpus \"%s\" has no pairs; add \"pairs: PATH\"", entry->location, entry->key);
    for (StringList name = STRING_LIST("folds", "fold_seed"); *name; name++)
        if (yaml_tree_find_member(entry, *name))
            TRY(axis_read_values(sweep_config_find_axis(corpus, *name), yaml_tree_find_member(entry, *name), err));
    TRY(sweep_section_check_folds(corpus, err));
    bool has_own_folds = yaml_tree_find_member(entry, "folds") && sweep_config_get_fold_count(corpus);
    corpus->role = has_own_folds ? CORPUS_TRAINED : CORPUS_TRAINED_IF_POSSIBLE;
    return STATUS_OK;
}

/* Sets `*corpus` to the entry `name`, which the value of `key` at `location` specifies. */
static Status resolve_corpus(const SweepConfig *sweep, const char *name, const char *key, const char *location,
                             SweepConfig **corpus, Error *err)
{
    if ((*corpus = sweep_config_find_corpus(sweep, name)))
        return STATUS_OK;
    StringList names = nullptr;
    for (size_t i = 0; i < sweep->corpora->len; i++)
        names = string_list_append(names, ((const SweepConfig *)sweep->corpora->pdata[i])->corpus_name);
    return INPUT_ERROR(err, "%s: %s: corpora: has no entry \"%s\"; %s", location, key, name,
                       suggestion_format_hint(name, names));
}

/* `test_on` may be nullptr. */
static Status read_targets(const SweepConfig *sweep, SweepConfig *corpus, const YamlTree *test_on, Error *err)
{
    corpus->targets = string_list_intern(nullptr);
    for (size_t i = 0; test_on && i < yaml_tree_count_elements(test_on); i++) {
        const YamlTree *node = yaml_tree_get_element(test_on, i);
        TRY(yaml_tree_require_scalar(node, "test_on", err));
        SweepConfig *target;
        TRY(resolve_corpus(sweep, node->text, "test_on", node->location, &target, err));
        corpus->targets_location = test_on->location;
        /* A corpus is always tested on its own test pairs, so all corpora can have the same list. */
        if (target != corpus && !string_list_contains(corpus->targets, target->corpus_name))
            corpus->targets = string_list_append(corpus->targets, target->corpus_name);
    }
    return STATUS_OK;
}

/* Assigns the roles that the axis `corpus` implies, if the sweep has that axis. */
static Status apply_corpus_axis(const SweepConfig *sweep, Error *err)
{
    const Axis *axis = sweep_config_find_axis(sweep, CORPUS_SETTING);
    if (!axis->location)
        return STATUS_OK;
    for (size_t i = 0; i < sweep->corpora->len; i++)
        ((SweepConfig *)sweep->corpora->pdata[i])->role = CORPUS_TESTED_ONLY;
    for (size_t i = 0; i < axis->values->len; i++) {
        SweepConfig *corpus;
        TRY(resolve_corpus(sweep, axis_get_value(axis, i)->string, CORPUS_SETTING, axis->location, &corpus, err));
        corpus->role = CORPUS_TRAINED;
    }
    return STATUS_OK;
}

Status corpora_section_read(SweepConfig *config, const YamlTree *root, Error *err)
{
    const YamlTree *corpora = yaml_tree_find_member(root, "corpora");
    if (!corpora)
        return STATUS_OK;
    if (corpora->kind != YAML_MAP || !corpora->children->len)
        return INPUT_ERROR(err, "%s: each corpus requires a name; write \"corpora: {gdtb: {pairs: PATH}}\"",
                           corpora->location);
    if (!row_find_value(config->setting_locations, CORPUS_SETTING)) /* so that a program's default does not apply */
        row_set_string(config->setting_locations, CORPUS_SETTING, corpora->location);
    for (size_t i = 0; i < corpora->children->len; i++) {
        const YamlTree *entry = yaml_tree_get_child(corpora, i);
        TRY(check_name(entry, err));
        g_ptr_array_add(config->corpora, copy_sweep(config, entry->key));
        TRY(read_entry(config->corpora->pdata[i], entry, err));
    }
    for (size_t i = 0; i < corpora->children->len; i++)
        TRY(read_targets(config, config->corpora->pdata[i],
                         yaml_tree_find_member(yaml_tree_get_child(corpora, i), "test_on"), err));
    return apply_corpus_axis(config, err);
}

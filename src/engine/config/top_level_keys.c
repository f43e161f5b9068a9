/* The top-level keys of a sweep file, which control the search, the comparisons and weight retention. */
#include <string.h>

#include "core/base/suggestion.h"
#include "engine/config/duration.h"
#include "engine/config/sections.h"
#include "engine/config/sweep_keys.h"

/* Separates the two systems of a comparison that is written as one string. */
constexpr char COMPARISON_SEPARATOR_PATTERN[] = "\\s+(?:vs\\.?|against)\\s+";

/* Returns `status`, and on failure prefixes the message with the location of `node`. */
static Status add_error_location(const YamlTree *node, Status status, Error *err)
{
    if (status != STATUS_OK)
        error_add_prefix(err, "%s: ", node->location);
    return status;
}

Status top_level_keys_read_scalar(const YamlTree *map, const SettingDefinition *key, Value *value, Error *err)
{
    *value = setting_get_default_value(key);
    const YamlTree *node = yaml_tree_find_member(map, key->name);
    if (!node)
        return STATUS_OK;
    TRY(yaml_tree_require_scalar(node, key->name, err));
    return add_error_location(node, setting_parse_value(key, node->text, value, err), err);
}

/* `node` is nullptr if the file has no such key. */
static Status read_time_limit(SweepMetadata *metadata, const YamlTree *node, Error *err)
{
    if (!node)
        return STATUS_OK;
    TRY(yaml_tree_require_scalar(node, TIME_LIMIT_KEY.name, err));
    double seconds;
    if (!duration_parse_seconds(node->text, &seconds) ||
        !(seconds >= TIME_LIMIT_KEY.min && seconds <= TIME_LIMIT_KEY.max))
        return INPUT_ERROR(
            err,
            "%s: time_limit: \"%s\" is not a duration from %g to %.0f seconds; write it as 3600, 60m, 1h or 1:00:00",
            node->location, node->text, TIME_LIMIT_KEY.min, TIME_LIMIT_KEY.max);
    metadata->time_limit_seconds = seconds;
    return STATUS_OK;
}

static Status read_scalar_keys(SweepMetadata *metadata, const YamlTree *root, Error *err)
{
    Value alpha, test, correction, keep_weights;
    TRY(top_level_keys_read_scalar(root, &ALPHA_KEY, &alpha, err));
    TRY(top_level_keys_read_scalar(root, &TEST_KEY, &test, err));
    TRY(top_level_keys_read_scalar(root, &CORRECTION_KEY, &correction, err));
    TRY(top_level_keys_read_scalar(root, &KEEP_WEIGHTS_KEY, &keep_weights, err));
    TRY(read_time_limit(metadata, yaml_tree_find_member(root, TIME_LIMIT_KEY.name), err));
    metadata->alpha = alpha.real;
    metadata->test_name = test.string;
    metadata->correction_name = correction.string;
    return *keep_weights.string ? sweep_keys_parse_keep_weights(keep_weights.string, &metadata->keep_weights, err)
                                : STATUS_OK;
}

static Status read_search(SweepMetadata *metadata, const YamlTree *search, Error *err)
{
    static const SettingDefinition BUDGET_KEY = {
        .name = "budget", .type = SETTING_INTEGER, .min = 1, .max = MAX_JOB_COUNT};
    static const SettingDefinition RACING_KEY = {.name = "racing", .type = SETTING_BOOL, .default_text = "true"};
    static const SettingDefinition SEARCH_SEED_KEY = {.name = "search_seed", .type = SETTING_INTEGER, .max = 4e9};
    if (!search)
        return STATUS_OK;
    TRY(yaml_tree_require_map(search, SEARCH_KEY_NAMES, err));
    Value budget, racing, search_seed;
    TRY(top_level_keys_read_scalar(search, &BUDGET_KEY, &budget, err));
    TRY(top_level_keys_read_scalar(search, &RACING_KEY, &racing, err));
    TRY(top_level_keys_read_scalar(search, &SEARCH_SEED_KEY, &search_seed, err));
    metadata->search_budget = budget.integer;
    metadata->is_racing = racing.integer;
    metadata->search_seed = search_seed.integer;
    return STATUS_OK;
}

static Status check_sampled_axes(const SweepConfig *config, Error *err)
{
    for (size_t i = 0; i < config->axes->len; i++) {
        const Axis *axis = config->axes->pdata[i];
        if (axis->sampling == SAMPLING_NONE)
            continue;
        if (axis->setting->is_used_by_all_models)
            return INPUT_ERROR(err, "%s: %s cannot be sampled from a range; write a list", axis->location,
                               axis->setting->name);
        if (!config->metadata->search_budget)
            return INPUT_ERROR(err,
                               "%s: %s is a range, which requires a budget of configurations to sample; add \"search: "
                               "{budget: 32}\"",
                               axis->location, axis->setting->name);
    }
    return STATUS_OK;
}

/* Adds the setting that the element `node` of `by:` specifies to the metadata. */
static Status add_group_by_setting(SweepConfig *config, const YamlTree *node, Error *err)
{
    TRY(yaml_tree_require_scalar(node, "by", err));
    if (g_ascii_strcasecmp(node->text, "relation") == 0 || g_ascii_strcasecmp(node->text, "model") == 0)
        return STATUS_OK; /* these are always reported separately */
    const Axis *corpora =
        g_ascii_strcasecmp(node->text, "corpus") == 0 ? sweep_config_find_axis(config, "corpus") : nullptr;
    if (corpora && corpora->setting->is_used_by_all_models)
        return STATUS_OK; /* likewise */
    g_autofree const char **valid_names = g_new0(const char *, config->axes->len + 1);
    for (size_t i = 0, name_count = 0; i < config->axes->len; i++) {
        const Axis *axis = config->axes->pdata[i];
        if (!axis->setting->is_used_by_all_models || ablation_is_setting_of_model(axis->setting->name, nullptr))
            valid_names[name_count++] = axis->setting->name;
    }
    const char *name = string_find_nearest(node->text, valid_names);
    if (g_ascii_strcasecmp(name, node->text) != 0)
        return INPUT_ERROR(err, "%s: by: \"%s\" is not a model setting; %s", node->location, node->text,
                           suggestion_format_hint(node->text, valid_names));
    if (sweep_config_find_axis(config, name)->sampling != SAMPLING_NONE)
        return INPUT_ERROR(err, "%s: by: %s is sampled from a range, so it cannot be reported separately; write a list",
                           node->location, name);
    if (!string_list_contains(config->metadata->group_by, name))
        config->metadata->group_by = string_list_append(config->metadata->group_by, name);
    return STATUS_OK;
}

/* `by` is nullptr if the file has no such key. */
static Status read_group_by(SweepConfig *config, const YamlTree *by, Error *err)
{
    for (size_t i = 0; by && i < yaml_tree_count_elements(by); i++)
        TRY(add_group_by_setting(config, yaml_tree_get_element(by, i), err));
    SweepMetadata *metadata = config->metadata;
    for (size_t i = 0; i < config->axes->len; i++) {
        const Axis *axis = config->axes->pdata[i];
        const char *name = axis->setting->name;
        bool is_ablation = axis->setting->is_used_by_all_models && ablation_is_setting_of_model(name, nullptr);
        if (is_ablation && axis->values->len > 1 && !string_list_contains(metadata->group_by, name))
            metadata->group_by = string_list_append(metadata->group_by, name);
        if (!string_list_contains(DEFAULT_GROUP_BY, name))
            continue;
        if (!by && axis->sampling == SAMPLING_NONE)
            metadata->group_by = string_list_append(metadata->group_by, name);
        if (by && axis->values->len > 1 && !string_list_contains(metadata->group_by, name))
            log_notice("%s: by: omits %s, so it is selected on dev for each model, and two models may be compared at "
                       "different values.",
                       by->location, name);
    }
    return STATUS_OK;
}

static bool is_model_in_sweep(const SweepConfig *config, const Model *model)
{
    const ModelDeclaration *declaration = model->components[0]->declaration;
    if (declaration && declaration->is_imported)
        return true;
    const Axis *models = sweep_config_find_axis(config, "model");
    for (size_t i = 0; i < models->values->len; i++)
        if (strcmp(axis_get_value(models, i)->string, model->name) == 0)
            return true;
    return false;
}

/* Appends `text`, which is "MODEL", "MODEL:KEY=VALUE,..." or "chance", to `systems` with the model's canonical name.
   The settings are validated later, against the plan. */
static Status append_system(SweepConfig *config, const YamlTree *node, const char *text, GPtrArray *systems, Error *err)
{
    g_auto(GStrv) model_and_settings = g_strsplit(text, ":", 2);
    if (!model_and_settings[0] || strpbrk(text, "\t\n"))
        return INPUT_ERROR(err, "%s: compare: \"%s\" is not a model; write each comparison as [word+frame, word]",
                           node->location, text);
    const char *model_name = g_strstrip(model_and_settings[0]);
    if (g_ascii_strcasecmp(model_name, "chance") == 0) {
        g_ptr_array_add(systems, g_strdup("chance"));
        return STATUS_OK;
    }
    if (config->is_for_evaluation) {
        g_ptr_array_add(systems, g_strdup(model_name));
        return STATUS_OK;
    }
    const Model *model;
    TRY(add_error_location(node, model_registry_resolve_model(config->registry, model_name, &model, err), err));
    if (!is_model_in_sweep(config, model))
        return INPUT_ERROR(err,
                           "%s: compare: the sweep has no model \"%s\"; add it to model:, or remove the comparison",
                           node->location, model->name);
    const char *settings = model_and_settings[1] ? g_strstrip(model_and_settings[1]) : nullptr;
    g_ptr_array_add(systems, g_strjoin(":", model->name, settings, nullptr));
    return STATUS_OK;
}

/* `node` is [A, B] or "A vs B". Appends A to systems[0] and B to systems[1]. */
static Status append_comparison(SweepConfig *config, const YamlTree *node, GPtrArray *const systems[2], Error *err)
{
    bool is_string = node->kind == YAML_SCALAR;
    g_auto(GStrv) texts = g_regex_split_simple(COMPARISON_SEPARATOR_PATTERN, node->text, G_REGEX_CASELESS, 0);
    if ((is_string ? g_strv_length(texts) : node->children->len) != 2)
        return INPUT_ERROR(err,
                           "%s: compare: a comparison requires exactly two systems; write it as [word+frame, word]",
                           node->location);
    for (size_t i = 0; i < 2; i++)
        TRY(append_system(config, node, is_string ? texts[i] : yaml_tree_get_child(node, i)->text, systems[i], err));
    return STATUS_OK;
}

/* Returns whether `compare` is one comparison [A, B], and not a list of two comparisons. */
static bool is_single_comparison(const YamlTree *compare)
{
    if (compare->kind != YAML_LIST || compare->children->len != 2)
        return false;
    const YamlTree *first = yaml_tree_get_child(compare, 0);
    return first->kind == YAML_SCALAR &&
           !g_regex_match_simple(COMPARISON_SEPARATOR_PATTERN, first->text, G_REGEX_CASELESS, 0);
}

static Status read_comparisons(SweepConfig *config, const YamlTree *compare, Error *err)
{
    if (!compare)
        return STATUS_OK;
    g_autoptr(GPtrArray) systems_a = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(GPtrArray) systems_b = g_ptr_array_new_null_terminated(1, g_free, true);
    GPtrArray *const systems[] = {systems_a, systems_b};
    if (is_single_comparison(compare))
        TRY(append_comparison(config, compare, systems, err));
    else
        for (size_t i = 0; i < yaml_tree_count_elements(compare); i++)
            TRY(append_comparison(config, yaml_tree_get_element(compare, i), systems, err));
    config->metadata->comparisons = (ComparisonList){.system_a = string_list_intern((StringList)systems_a->pdata),
                                                     .system_b = string_list_intern((StringList)systems_b->pdata)};
    return STATUS_OK;
}

/* `node` is nullptr if the file has no such key. */
static Status read_threshold(const YamlTree *node, ThresholdRule *rule, Error *err)
{
    if (!node)
        return STATUS_OK;
    TRY(yaml_tree_require_scalar(node, "threshold", err));
    return add_error_location(node, threshold_rule_parse_text(node->text, rule, err), err);
}

Status top_level_keys_read(SweepConfig *config, const YamlTree *root, Error *err)
{
    SweepMetadata *metadata = config->metadata;
    TRY(read_scalar_keys(metadata, root, err));
    TRY(read_search(metadata, yaml_tree_find_member(root, "search"), err));
    TRY(check_sampled_axes(config, err));
    TRY(read_group_by(config, yaml_tree_find_member(root, "by"), err));
    TRY(read_comparisons(config, yaml_tree_find_member(root, "compare"), err));
    metadata->threshold_rule = (ThresholdRule){.kind = config->is_for_evaluation ? THRESHOLD_UNSET : THRESHOLD_DEV};
    TRY(read_threshold(yaml_tree_find_member(root, "threshold"), &metadata->threshold_rule, err));
    TRY(report_keys_read(config, root, err));
    const YamlTree *margin = yaml_tree_find_member(root, "margin");
    if (margin)
        TRY(add_error_location(margin, sweep_keys_parse_margin(margin->text, &metadata->margin, err), err));
    if (metadata->keep_weights == KEEP_WEIGHTS_UNSET) {
        bool has_many_jobs = sweep_config_get_fold_count(config) || sweep_config_is_search(config);
        metadata->keep_weights = has_many_jobs ? KEEP_WEIGHTS_NONE : KEEP_WEIGHTS_ALL;
    }
    return STATUS_OK;
}

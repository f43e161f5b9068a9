#include "engine/config/axis.h"

#include <math.h>

#include "core/base/suggestion.h"

Axis *axis_new(const SettingDefinition *setting)
{
    Axis *axis = g_new(Axis, 1);
    *axis = (Axis){.setting = setting, .values = g_array_new(false, false, sizeof(Value))};
    Value default_value = setting_get_default_value(setting);
    g_array_append_val(axis->values, default_value);
    return axis;
}

void axis_free(Axis *axis)
{
    if (axis)
        g_array_unref(axis->values);
    g_free(axis);
}

/* Parses `text` as a value of `axis`. An error message starts with the location of `node`. */
static Status parse_value(const Axis *axis, const YamlTree *node, const char *text, Value *value, Error *err)
{
    if (setting_parse_value(axis->setting, text, value, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: %s", node->location, err->message);
    return STATUS_OK;
}

/* Appends the value of the scalar `node`, or every value of an integer range such as 1..10. */
static Status append_element(Axis *axis, const YamlTree *node, Error *err)
{
    const char *name = axis->setting->name;
    TRY(yaml_tree_require_scalar(node, name, err));
    g_auto(GStrv) bounds = g_strsplit(node->text, "..", 2);
    Value first, last;
    if (axis->setting->type != SETTING_INTEGER || !bounds[1]) {
        TRY(parse_value(axis, node, node->text, &first, err));
        g_array_append_val(axis->values, first);
        return STATUS_OK;
    }
    TRY(parse_value(axis, node, g_strstrip(bounds[0]), &first, err));
    TRY(parse_value(axis, node, g_strstrip(bounds[1]), &last, err));
    if (last.integer < first.integer || bounds[1][0] == '.')
        return INPUT_ERROR(err, "%s: %s: the range \"%s\" is empty; write the lower bound first", node->location, name,
                           node->text);
    if ((size_t)(last.integer - first.integer) + axis->values->len >= MAX_JOB_COUNT)
        return INPUT_ERROR(err,
                           "%s: %s has more than %zu values, the maximum number of jobs in a sweep; split the sweep",
                           node->location, name, MAX_JOB_COUNT);
    for (Value value = first; value.integer <= last.integer; value.integer++)
        g_array_append_val(axis->values, value);
    return STATUS_OK;
}

static Status check_range_bounds(const Axis *axis, Error *err)
{
    const char *name = axis->setting->name;
    double low = value_to_double(*axis_get_value(axis, 0)), high = value_to_double(*axis_get_value(axis, 1));
    if (low >= high)
        return INPUT_ERROR(err, "%s: %s: the range [%g, %g] is empty; write the lower bound first", axis->location,
                           name, low, high);
    if (axis->sampling == SAMPLING_LOG_UNIFORM && low <= 0)
        return INPUT_ERROR(err,
                           "%s: %s: the lower bound of a log_uniform range must be positive; raise it, or use uniform",
                           axis->location, name);
    if (axis->sampling == SAMPLING_INTEGER && (fmod(low, 1) != 0 || fmod(high, 1) != 0))
        return INPUT_ERROR(err, "%s: %s: the bounds of an integer range must be integers; use uniform or log_uniform",
                           axis->location, name);
    return STATUS_OK;
}

/* Reads the map `node`, which has the form {DISTRIBUTION: [low, high]}. */
static Status read_range(Axis *axis, const YamlTree *node, Error *err)
{
    StringList distributions = STRING_LIST("uniform", "log_uniform", "integer");
    for (size_t i = 0; i < node->children->len; i++) {
        const YamlTree *member = yaml_tree_get_child(node, i);
        if (!suggestion_find_name(member->key, distributions))
            return INPUT_ERROR(err,
                               "%s: \"%s\" is not a key of %s; write the values as a plain list, such as [1, 2], or a "
                               "range as {log_uniform: [1e-5, 1e-2]}, with uniform, log_uniform or integer",
                               member->location, member->key, axis->setting->name);
    }
    TRY(yaml_tree_require_map(node, distributions, err));
    const YamlTree *bounds = node->children->len == 1 ? yaml_tree_get_child(node, 0) : nullptr;
    bool is_numeric = axis->setting->type == SETTING_INTEGER || axis->setting->type == SETTING_DOUBLE;
    if (!bounds || bounds->kind != YAML_LIST || bounds->children->len != 2 || !is_numeric)
        return INPUT_ERROR(err,
                           "%s: %s: invalid range; a numeric setting accepts the form {log_uniform: [0.0001, 0.01]}",
                           node->location, axis->setting->name);
    for (size_t i = 0; i < 2; i++) {
        Value bound;
        TRY(parse_value(axis, bounds, yaml_tree_get_child(bounds, i)->text, &bound, err));
        g_array_append_val(axis->values, bound);
    }
    axis->sampling = yaml_tree_find_member(node, "uniform")       ? SAMPLING_UNIFORM
                     : yaml_tree_find_member(node, "log_uniform") ? SAMPLING_LOG_UNIFORM
                                                                  : SAMPLING_INTEGER;
    return check_range_bounds(axis, err);
}

/* Keeps the first occurrence of each value. */
static void remove_duplicate_values(GArray *values)
{
    g_autoptr(GHashTable) seen_texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    guint kept_count = 0;
    for (size_t i = 0; i < values->len; i++) {
        GString *text = g_string_new(nullptr);
        value_append_text(text, g_array_index(values, Value, i));
        if (g_hash_table_add(seen_texts, g_string_free(text, false)))
            g_array_index(values, Value, kept_count++) = g_array_index(values, Value, i);
    }
    g_array_set_size(values, kept_count);
}

Status axis_read_values(Axis *axis, const YamlTree *node, Error *err)
{
    axis->location = node->location;
    g_array_set_size(axis->values, 0);
    if (node->kind == YAML_MAP)
        return read_range(axis, node, err);
    if (!yaml_tree_count_elements(node))
        return INPUT_ERROR(err, "%s: %s is an empty list; add a value, or remove the key", node->location,
                           axis->setting->name);
    for (size_t i = 0; i < yaml_tree_count_elements(node); i++)
        TRY(append_element(axis, yaml_tree_get_element(node, i), err));
    remove_duplicate_values(axis->values);
    return STATUS_OK;
}

static double round_to_four_digits(double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.4g", number), nullptr);
}

Value axis_draw_value(const Axis *axis, Random *random)
{
    if (axis->sampling == SAMPLING_NONE)
        return *axis_get_value(axis, random_draw_index(random, axis->values->len));
    bool is_integer = axis->setting->type == SETTING_INTEGER || axis->sampling == SAMPLING_INTEGER;
    double low = value_to_double(*axis_get_value(axis, 0)), high = value_to_double(*axis_get_value(axis, 1));
    double exclusive_high = high + is_integer, fraction = random_draw_uniform(random);
    double sample = axis->sampling == SAMPLING_LOG_UNIFORM ? low * pow(exclusive_high / low, fraction)
                                                           : low + (exclusive_high - low) * fraction;
    sample = is_integer ? floor(sample) : round_to_four_digits(sample);
    sample = CLAMP(sample, low, high);
    return axis->setting->type == SETTING_INTEGER ? value_from_integer((int64_t)sample) : value_from_double(sample);
}

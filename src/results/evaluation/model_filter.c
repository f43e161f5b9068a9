#include "results/evaluation/model_filter.h"

#include <string.h>

#include "core/base/vocabulary.h"
#include "results/evaluation/setting_values.h"

typedef struct ModelFilterParser {
    const EvaluationInput *input;
    bool is_comparison; /* the model and each value must be in the plan */
    ModelFilter *filter;
} ModelFilterParser;

/* Returns the planned model with the longest name that `text` starts with, followed by ":" or the end. */
static const PlannedModel *find_model_by_prefix(const EvaluationInput *input, const char *text)
{
    const PlannedModel *found = nullptr;
    for (size_t i = 0; i < input->models->len; i++) {
        const PlannedModel *model = &g_array_index(input->models, PlannedModel, i);
        size_t length = strlen(model->name);
        if (g_str_has_prefix(text, model->name) && (text[length] == ':' || !text[length]) &&
            (!found || length > strlen(found->name)))
            found = model;
    }
    return found;
}

static Status reject_unplanned_model(const EvaluationInput *input, const char *name, Error *err)
{
    StringList valid_names = nullptr;
    for (size_t i = 0; i < input->models->len; i++)
        valid_names = string_list_append(valid_names, g_array_index(input->models, PlannedModel, i).name);
    return INPUT_ERROR(err, "cannot compare \"%s\": the sweep has no such model; did you mean \"%s\"?", name,
                       string_find_nearest(name, string_list_append(valid_names, CHANCE_NAME)));
}

/* Sets the filter's model_name, and `*name_length` to the number of bytes of `text` that specify it. */
static Status parse_model_name(const ModelFilterParser *parser, const char *text, size_t *name_length, Error *err)
{
    const EvaluationInput *input = parser->input;
    const PlannedModel *planned = find_model_by_prefix(input, text);
    if (planned) {
        parser->filter->model_name = planned->name;
        *name_length = strlen(planned->name);
        return STATUS_OK;
    }
    *name_length = strcspn(text, ":");
    g_autofree char *name = g_strndup(text, *name_length);
    if (!input->registry)
        return reject_unplanned_model(input, name, err);
    const Model *model;
    Status status = model_registry_resolve_model(input->registry, name, &model, err);
    if (parser->is_comparison && (status != STATUS_OK || !evaluation_input_find_model(input, model->name)))
        return reject_unplanned_model(input, name, err);
    TRY(status);
    parser->filter->model_name = model->name;
    return STATUS_OK;
}

/* Returns the registry's definition of `key` if the filter's model uses it, and otherwise nullptr. */
static const SettingDefinition *find_used_setting(const ModelFilterParser *parser, const char *key)
{
    ModelRegistry *registry = parser->input->registry;
    const SettingDefinition *setting = registry ? model_registry_find_setting(registry, key) : nullptr;
    const Model *model;
    Error ignored_error;
    if (!setting ||
        model_registry_resolve_model(registry, parser->filter->model_name, &model, &ignored_error) != STATUS_OK)
        return nullptr;
    return model_uses_setting(model, setting) ? setting : nullptr;
}

/* `name` is the canonical name of a setting, or the user's key if `is_used` is false. */
static Status validate_setting_name(const ModelFilterParser *parser, const char *name, bool is_used, Error *err)
{
    const char *model_name = parser->filter->model_name;
    if (parser->is_comparison &&
        string_list_contains(STRING_LIST("relation", "seed", "folds", "fold_seed", "fold"), name))
        return INPUT_ERROR(err, "cannot compare %s at a single value of \"%s\"; specify only settings of the model",
                           model_name, name);
    const PlannedModel *planned = evaluation_input_find_model(parser->input, model_name);
    StringList planned_names = planned ? planned->setting_names : nullptr;
    if (string_list_contains(planned_names, name) || (is_used && !parser->is_comparison))
        return STATUS_OK;
    if (!string_list_get_count(planned_names))
        return INPUT_ERROR(err, "model %s has no setting \"%s\"", model_name, name);
    return INPUT_ERROR(err, "model %s has no setting \"%s\"; its settings are %s", model_name, name,
                       string_list_join(planned_names, ", "));
}

/* Returns whether `text` is a representation of `value`. This needs no SettingDefinition, since a results file does not
   record the types of a program's settings. */
static bool represents_value(const char *text, Value value)
{
    if (value.type == VALUE_STRING)
        return g_str_equal(text, value.string);
    bool is_true = g_ascii_strcasecmp(text, "true") == 0;
    if (is_true || g_ascii_strcasecmp(text, "false") == 0)
        return value_to_double(value) == is_true;
    char *end;
    double number = g_ascii_strtod(text, &end);
    return end != text && !*end && number == value_to_double(value);
}

/* Returns the setting `name` of the plan entry at `entry_index`, or nullptr if that entry has another model. */
static const Value *find_planned_value(const ModelFilterParser *parser, size_t entry_index, const char *name)
{
    const JobSpec *spec = &((const PlanEntry *)parser->input->plan->pdata[entry_index])->spec;
    return g_str_equal(spec->model, parser->filter->model_name) ? row_find_value(spec->fields, name) : nullptr;
}

static Status reject_unplanned_value(const ModelFilterParser *parser, const char *name, const char *text, Error *err)
{
    g_autoptr(Vocabulary) planned_values = vocabulary_new();
    g_autoptr(GString) value_text = g_string_new(nullptr);
    for (size_t i = 0; i < parser->input->plan->len; i++) {
        const Value *value = find_planned_value(parser, i, name);
        if (value) {
            value_append_text(g_string_truncate(value_text, 0), *value);
            vocabulary_add_word(planned_values, value_text->str);
        }
    }
    return INPUT_ERROR(err, "the sweep does not run %s with %s=%s; the values of %s are %s", parser->filter->model_name,
                       name, text, name, string_list_join(vocabulary_get_words(planned_values), ", "));
}

/* Sets the filter's setting `name` from `text`, preferring the plan's representation. `setting` may be nullptr. */
static Status parse_value(const ModelFilterParser *parser, const char *name, const SettingDefinition *setting,
                          const char *text, Error *err)
{
    Value parsed;
    Status parse_status = setting ? setting_parse_value(setting, text, &parsed, err) : STATUS_BAD_INPUT;
    for (size_t i = 0; i < parser->input->plan->len; i++) {
        const Value *value = find_planned_value(parser, i, name);
        if (value &&
            (represents_value(text, *value) || (parse_status == STATUS_OK && !value_compare(parsed, *value)))) {
            row_set_value(parser->filter->settings, name, *value);
            return STATUS_OK;
        }
    }
    if (parser->is_comparison || !setting)
        return reject_unplanned_value(parser, name, text, err);
    TRY(parse_status);
    row_set_value(parser->filter->settings, name, parsed);
    return STATUS_OK;
}

/* `assignment` is "KEY=VALUE", and is modified. */
static Status parse_assignment(const ModelFilterParser *parser, char *assignment, Error *err)
{
    char *equals_sign = strchr(assignment, '=');
    if (!equals_sign)
        return INPUT_ERROR(err,
                           "\"%s\" is not a setting of %s; write MODEL:KEY=VALUE,KEY=VALUE, as in frame:frame_dim=50",
                           assignment, parser->filter->model_name);
    *equals_sign = '\0';
    const char *key = g_strstrip(assignment);
    const SettingDefinition *setting = find_used_setting(parser, key);
    const char *name = setting ? setting->name : key;
    TRY(validate_setting_name(parser, name, setting, err));
    return parse_value(parser, name, setting, g_strstrip(equals_sign + 1), err);
}

static Status parse_filter(const ModelFilterParser *parser, const char *text, Error *err)
{
    size_t name_length;
    TRY(parse_model_name(parser, text, &name_length, err));
    parser->filter->settings = row_new();
    if (!text[name_length])
        return STATUS_OK;
    /* A comma is a separator only before "KEY=", since a value such as a file name may contain one. */
    g_auto(GStrv) assignments = g_regex_split_simple(",(?=\\s*\\w+\\s*=)", text + name_length + 1, G_REGEX_RAW, 0);
    for (char **assignment = assignments; *assignment; assignment++)
        TRY(parse_assignment(parser, *assignment, err));
    return STATUS_OK;
}

Status model_filter_parse_text(const EvaluationInput *input, const char *text, ModelFilter *filter, Error *err)
{
    return parse_filter(&(ModelFilterParser){input, false, filter}, text, err);
}

Status model_filter_parse_compared_system(const EvaluationInput *input, const char *text, ModelFilter *filter,
                                          Error *err)
{
    return g_str_equal(text, CHANCE_NAME) ? STATUS_OK
                                          : parse_filter(&(ModelFilterParser){input, true, filter}, text, err);
}

void model_filter_clear(ModelFilter *filter)
{
    row_free(filter->settings);
    *filter = (ModelFilter){};
}

bool model_filter_matches_job(const ModelFilter *filter, const JobSpec *spec)
{
    return (!filter->model_name || g_str_equal(filter->model_name, spec->model)) &&
           setting_values_match_job(filter->settings, spec);
}

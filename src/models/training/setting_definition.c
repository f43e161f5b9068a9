#include "models/training/setting_definition.h"

#include <math.h>
#include <string.h>

static Status parse_number(const SettingDefinition *setting, const char *text, Value *value, Error *err)
{
    if (strchr(text, ','))
        return INPUT_ERROR(err, "%s: \"%s\" is not a single number; write a list as [1, 2] and a decimal as 0.5",
                           setting->name, text);
    /* YAML parses [0,001] as the list of 0 and 001. */
    if (text[0] == '0' && g_ascii_isdigit(text[1]))
        return INPUT_ERROR(err, "%s: \"%s\" has a leading zero; remove it, or write a decimal as 0.5", setting->name,
                           text);
    bool is_integer = setting->type == SETTING_INTEGER;
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (end == text || *end || !isfinite(number) || (is_integer && number != floor(number)))
        return INPUT_ERROR(err, "%s: \"%s\" is not %s", setting->name, text,
                           is_integer ? "an integer; write an integer, a list such as [1, 2], or a range such as 1..10"
                                      : "a number; write a number such as 0.5 or 1e-3, or a list of numbers");
    if (number < setting->min || number > setting->max)
        return INPUT_ERROR(err, "%s: %s is out of range; use a value from %.15g to %.15g", setting->name, text,
                           setting->min, setting->max);
    *value = is_integer ? value_from_integer((int64_t)number) : value_from_double(number + 0.0); /* -0 becomes 0 */
    return STATUS_OK;
}

static Status parse_bool(const SettingDefinition *setting, const char *text, Value *value, Error *err)
{
    g_autofree char *lower_case = g_ascii_strdown(text, -1);
    bool is_true = string_list_contains(STRING_LIST("true", "yes", "on", "1"), lower_case);
    if (!is_true && !string_list_contains(STRING_LIST("false", "no", "off", "0"), lower_case))
        return INPUT_ERROR(err, "%s: \"%s\" is not a boolean; write true or false", setting->name, text);
    *value = value_from_integer(is_true);
    return STATUS_OK;
}

static Status parse_choice(const SettingDefinition *setting, const char *text, Value *value, Error *err)
{
    const char *nearest = string_find_nearest(text, setting->choices);
    if (g_ascii_strcasecmp(nearest, text) != 0)
        return INPUT_ERROR(err, "%s: \"%s\" is not one of %s; did you mean \"%s\"?", setting->name, text,
                           string_list_join(setting->choices, ", "), nearest);
    *value = value_from_string(nearest);
    return STATUS_OK;
}

Status setting_parse_value(const SettingDefinition *setting, const char *text, Value *value, Error *err)
{
    if (setting->type == SETTING_BOOL)
        return parse_bool(setting, text, value, err);
    if (setting->type != SETTING_STRING)
        return parse_number(setting, text, value, err);
    if (setting->choices)
        return parse_choice(setting, text, value, err);
    *value = value_from_string(text);
    return STATUS_OK;
}

Value setting_get_default_value(const SettingDefinition *setting)
{
    Value value = setting_get_blank_value(setting);
    Error err;
    if (setting->default_text && *setting->default_text &&
        setting_parse_value(setting, setting->default_text, &value, &err) != STATUS_OK)
        g_error("invalid default value: %s", err.message);
    return value;
}

Value setting_get_blank_value(const SettingDefinition *setting)
{
    if (setting->type == SETTING_STRING)
        return value_from_string("");
    return setting->type == SETTING_DOUBLE ? value_from_double(0) : value_from_integer(0);
}

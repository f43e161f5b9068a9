#include "core/schema/threshold_rule.h"

Status threshold_rule_parse_text(const char *text, ThresholdRule *rule, Error *err)
{
    if (g_ascii_strcasecmp(text, "dev") == 0) {
        *rule = (ThresholdRule){.kind = THRESHOLD_DEV};
        return STATUS_OK;
    }
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (*end || !(value > 0 && value < 1))
        return INPUT_ERROR(err, "threshold: \"%s\" is not valid; write dev, or a number between 0 and 1, such as 0.5",
                           text);
    *rule = (ThresholdRule){THRESHOLD_FIXED, value};
    return STATUS_OK;
}

const char *threshold_rule_format_text(ThresholdRule rule)
{
    g_autoptr(GString) text = g_string_new(rule.kind == THRESHOLD_DEV ? "dev" : "");
    if (rule.kind == THRESHOLD_FIXED)
        value_append_text(text, value_from_double(rule.value));
    return string_intern(text->str);
}

static Value encode_rule(const void *member)
{
    return value_from_string(threshold_rule_format_text(*(const ThresholdRule *)member));
}

static bool decode_rule(Value value, void *member)
{
    Error ignored_error;
    *(ThresholdRule *)member = (ThresholdRule){};
    return !*value.string || threshold_rule_parse_text(value.string, member, &ignored_error) == STATUS_OK;
}

const ColumnCodec ThresholdRule_codec = {VALUE_STRING, "dev or a number between 0 and 1", encode_rule, decode_rule};

#include "results/evaluation/setting_values.h"

bool setting_values_are_equal(Value a, Value b)
{
    return value_compare(a, b) == 0 || (value_is_blank(a) && value_is_blank(b));
}

bool setting_values_match_job(const Row *settings, const JobSpec *spec)
{
    for (size_t i = 0; settings && i < settings->field_count; i++)
        if (!setting_values_are_equal(job_spec_get_setting(spec, settings->fields[i].name), settings->fields[i].value))
            return false;
    return true;
}

const char *setting_values_format_text(const Row *settings)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < settings->field_count; i++) {
        g_string_append_printf(text, "%s%s=", i ? "," : "", settings->fields[i].name);
        value_append_text(text, settings->fields[i].value);
    }
    return string_intern(text->str);
}

const char *setting_values_qualify_name(const char *name, const Row *settings)
{
    return settings->field_count ? string_intern_printf("%s:%s", name, setting_values_format_text(settings))
                                 : string_intern(name);
}

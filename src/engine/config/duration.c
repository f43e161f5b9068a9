#include "engine/config/duration.h"

#include <string.h>

#include "core/base/string_util.h"

/* In decreasing order, as in a clock time. */
static const struct {
    double seconds;
    StringList names;
} UNITS[] = {
    {86'400, STRING_LIST("d", "day", "days")},
    {3'600, STRING_LIST("h", "hr", "hrs", "hour", "hours")},
    {60, STRING_LIST("m", "min", "mins", "minute", "minutes")},
    {1, STRING_LIST("", "s", "sec", "secs", "second", "seconds")},
};

static double parse_clock_time(const char *text)
{
    g_auto(GStrv) fields = g_strsplit_set(text, "-:", -1);
    size_t first_unit_index = strchr(text, '-') ? 0 : G_N_ELEMENTS(UNITS) - g_strv_length(fields);
    double seconds = 0;
    for (size_t i = 0; fields[i]; i++)
        seconds += g_ascii_strtod(fields[i], nullptr) * UNITS[first_unit_index + i].seconds;
    return seconds;
}

bool duration_parse_seconds(const char *text, double *seconds)
{
    if (g_regex_match_simple("^(\\d+-\\d+(:\\d+){0,2}|\\d+(:\\d+){1,2})$", text, 0, 0)) {
        *seconds = parse_clock_time(text);
        return true;
    }
    char *end;
    double number = g_ascii_strtod(text, &end);
    g_autofree char *unit = g_strstrip(g_ascii_strdown(end, -1));
    for (size_t i = 0; end > text && i < G_N_ELEMENTS(UNITS); i++) {
        if (string_list_contains(UNITS[i].names, unit)) {
            *seconds = number * UNITS[i].seconds;
            return true;
        }
    }
    return false;
}

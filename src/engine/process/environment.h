/* Numeric environment variables. */
#pragma once

#include <glib.h>

/* Returns the value of the variable `name`, or 0 unless it is set to a decimal integer without a sign. */
static inline size_t environment_get_count(const char *name)
{
    const char *value = g_getenv(name);
    guint64 count;
    return value && g_ascii_string_to_unsigned(value, 10, 0, G_MAXSIZE, &count, nullptr) ? count : 0;
}

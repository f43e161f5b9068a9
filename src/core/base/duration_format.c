#include "core/base/duration_format.h"

#include <glib.h>

char *duration_format_text(double seconds)
{
    long integer_seconds = (long)seconds;
    if (integer_seconds >= 3600)
        return g_strdup_printf("%ld h %02ld min", integer_seconds / 3600, integer_seconds / 60 % 60);
    if (integer_seconds >= 60)
        return g_strdup_printf("%ld min %02ld s", integer_seconds / 60, integer_seconds % 60);
    return g_strdup_printf("%.*f s", seconds < 10 ? 1 : 0, seconds);
}

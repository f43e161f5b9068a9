#include "core/base/error.h"

#include <stdio.h>

static void print_notice(const char *line)
{
    fprintf(stderr, "%s\n", line);
}

static void (*notice_handler)(const char *) = print_notice;

void discosweep_on_notice(void (*handler)(const char *line))
{
    notice_handler = handler ? handler : print_notice;
}

const char *discosweep_version()
{
    return DISCOSWEEP_VERSION;
}

void error_set_message(Error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments); /* an argument may be the current message */
    va_end(arguments);
    g_strlcpy(err->message, message, sizeof err->message);
}

void error_add_prefix(Error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *prefix = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set_message(err, "%s%s", prefix, err->message);
}

void log_notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    notice_handler(line);
}

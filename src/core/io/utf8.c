#include "core/io/utf8.h"

#include <string.h>

void utf8_append_latin1(GString *output, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_string_append_unichar(output, (unsigned char)bytes[i]);
}

static bool starts_with_space(const char *text)
{
    return (unsigned char)*text < 0x80 ? g_ascii_isspace(*text) : g_unichar_isspace(g_utf8_get_char(text));
}

char *utf8_trim(char *text)
{
    while (starts_with_space(text))
        text = g_utf8_next_char(text);
    char *end = text + strlen(text);
    while (end > text && starts_with_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    *end = '\0';
    return text;
}

void utf8_split_fields(char *line, char separator, GPtrArray *fields)
{
    g_ptr_array_set_size(fields, 0);
    g_ptr_array_add(fields, line);
    while ((line = strchr(line, separator))) {
        *line++ = '\0';
        g_ptr_array_add(fields, line);
    }
}

char *utf8_copy_next_line(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, "\r\n");
    size_t length = strcspn(start, "\r\n");
    *cursor = start + length;
    return length ? g_utf8_make_valid(start, (gssize)length) : nullptr;
}

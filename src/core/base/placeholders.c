#include "core/base/placeholders.h"

#include <string.h>

typedef void PlaceholderHandler(void *context, const char *name, GString *text);

static size_t get_name_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalpha(text[length]) || text[length] == '_' || (length && g_ascii_isdigit(text[length])))
        length++;
    return length;
}

static size_t scan_argument(const char *cursor, PlaceholderHandler *handle_placeholder, void *context, GString *text)
{
    size_t placeholder_count = 0;
    while (*cursor) {
        size_t brace_count = cursor[0] != '{'   ? 0
                             : cursor[1] == '{' ? 2
                                                : 1,
               length = get_name_length(cursor + brace_count);
        if (!brace_count || !length || strncmp(cursor + brace_count + length, "}}", brace_count) != 0) {
            g_string_append_c(text, *cursor++);
            continue;
        }
        g_autofree char *name = g_ascii_strdown(cursor + brace_count, (gssize)length);
        if (brace_count == 1)
            handle_placeholder(context, name, text);
        else
            g_string_append_len(text, cursor + 1, (gssize)length + 2);
        placeholder_count += brace_count == 1;
        cursor += length + 2 * brace_count;
    }
    return placeholder_count;
}

static void collect_name(void *names, const char *name, GString *)
{
    row_set_integer(names, name, 1);
}

size_t placeholders_collect_names(const char *argument, Row *names)
{
    g_autoptr(GString) unused = g_string_new(nullptr);
    return scan_argument(argument, collect_name, names, unused);
}

typedef struct Substitution {
    const Row *values;
    PlaceholderFormatter *format_value;
    void *context;
} Substitution;

static void append_value(void *context, const char *name, GString *text)
{
    const Substitution *substitution = context;
    const Row *row = substitution->values;
    for (const Field *field = row->fields; field != row->fields + row->field_count; field++) {
        if (g_ascii_strcasecmp(field->name, name) == 0) {
            g_autoptr(GString) value = g_string_new(nullptr);
            value_append_text(value, field->value);
            substitution->format_value(substitution->context, value->str, text);
            return;
        }
    }
}

char *placeholders_format_values(const char *argument, const Row *values, PlaceholderFormatter *format_value,
                                 void *context)
{
    GString *text = g_string_new(nullptr);
    scan_argument(argument, append_value, &(Substitution){values, format_value, context}, text);
    return g_string_free(text, false);
}

static void append_verbatim(void *, const char *value, GString *text)
{
    g_string_append(text, value);
}

char *placeholders_substitute_values(const char *argument, const Row *values)
{
    return placeholders_format_values(argument, values, append_verbatim, nullptr);
}

/* The binary form of a row: for each field its name, its type, and eight bytes or a terminated string. */
#include <string.h>

#include "core/base/row.h"
#include "core/base/string_util.h"

void row_serialise(const Row *row, GString *bytes)
{
    for (const Field *field = row->fields; field != row->fields + row->field_count; field++) {
        Value value = field->value;
        g_string_append_len(bytes, field->name, (gssize)strlen(field->name) + 1);
        g_string_append_c(bytes, (char)value.type);
        if (value.type == VALUE_STRING)
            g_string_append_len(bytes, value.string, (gssize)strlen(value.string) + 1);
        else
            g_string_append_len(bytes, (const char *)&value.integer, sizeof value.integer);
    }
}

Row *row_deserialise(const char *bytes, size_t size)
{
    g_autoptr(Row) row = row_new();
    for (const char *end = bytes + size; bytes < end;) {
        const char *name_end = memchr(bytes, 0, (size_t)(end - bytes));
        if (!name_end || end - name_end < 3 || (uint8_t)name_end[1] > VALUE_STRING)
            return nullptr;
        Field field = {string_intern(bytes), {.type = (ValueType)name_end[1]}};
        bytes = name_end + 2;
        bool is_string = field.value.type == VALUE_STRING;
        size_t length = is_string ? strnlen(bytes, (size_t)(end - bytes)) + 1 : sizeof field.value.integer;
        if (length > (size_t)(end - bytes))
            return nullptr;
        if (is_string)
            field.value = value_from_string(bytes);
        else
            memcpy(&field.value.integer, bytes, length);
        row_append_field(row, field);
        bytes += length;
    }
    return g_steal_pointer(&row);
}

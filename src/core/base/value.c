#include "core/base/value.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/string_util.h"

Value value_from_integer(int64_t integer)
{
    return (Value){VALUE_INTEGER, .integer = integer};
}

Value value_from_double(double real)
{
    return (Value){VALUE_DOUBLE, .real = real};
}

Value value_from_string(const char *string)
{
    return (Value){VALUE_STRING, .string = string_intern(string)};
}

double value_to_double(Value value)
{
    return value.type == VALUE_DOUBLE ? value.real : value.type == VALUE_INTEGER ? (double)value.integer : 0;
}

int value_compare(Value a, Value b)
{
    if (a.type == VALUE_STRING && b.type == VALUE_STRING)
        return strcmp(a.string, b.string);
    if (a.type == VALUE_STRING || b.type == VALUE_STRING)
        return a.type == VALUE_STRING ? 1 : -1;
    return (value_to_double(a) > value_to_double(b)) - (value_to_double(a) < value_to_double(b));
}

int value_compare_indirect(const void *a, const void *b)
{
    return value_compare(*(const Value *)a, *(const Value *)b);
}

bool value_is_blank(Value value)
{
    return value.type == VALUE_STRING ? !*value.string : value_to_double(value) == 0;
}

void value_append_text(GString *text, Value value)
{
    if (value.type == VALUE_STRING) {
        g_string_append(text, value.string);
    } else if (value.type == VALUE_INTEGER) {
        g_string_append_printf(text, "%" PRId64, value.integer);
    } else {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
        for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
            if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], value.real), nullptr) == value.real)
                break;
        g_string_append(text, digits);
    }
}

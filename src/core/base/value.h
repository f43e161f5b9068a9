/* A dynamically typed scalar: the value of a setting, or a cell of a table. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* In order of generality: a column of mixed types is stored as the largest. The numbers are stored in part files. */
typedef enum ValueType : uint8_t { VALUE_INTEGER, VALUE_DOUBLE, VALUE_STRING } ValueType;

typedef struct Value {
    ValueType type;
    union {
        int64_t integer;
        double real;
        const char *string; /* interned */
    };
} Value;

Value value_from_integer(int64_t integer);
Value value_from_double(double real);
/* Interns `string`. */
Value value_from_string(const char *string);
/* Returns a numeric `value` as a double, and 0 for a string. */
double value_to_double(Value value);
/* Three-way comparison: numbers by magnitude, then strings by bytes. */
int value_compare(Value a, Value b);
/* A comparator for qsort and g_array_sort: `a` and `b` point to Values. */
int value_compare_indirect(const void *a, const void *b);
/* Returns whether `value` is 0 or "", which is how a table stores a setting that a model does not use. */
bool value_is_blank(Value value);
/* Appends `value` to `text`. A double has the minimum number of digits that parses back to the same value. */
void value_append_text(GString *text, Value value);

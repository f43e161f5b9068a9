/* String utilities: interning, lists, plurals and spelling suggestions. */
#pragma once

#include <glib.h>

/* Returns the process-wide copy of `string`, which is never freed. Returns nullptr for nullptr. Thread-safe. */
const char *string_intern(const char *string);
/* Formats a string and interns it. */
[[gnu::format(printf, 1, 2)]] const char *string_intern_printf(const char *format, ...);
/* A comparator for qsort and g_ptr_array_sort: `a` and `b` point to string pointers, which are ordered by bytes. */
int string_compare_indirect(const void *a, const void *b);
/* Returns the integer from 0 to `max_value` that `text` denotes in any notation (2, 02 or 2.0), or -1. */
gint64 string_parse_bounded_integer(const char *text, double max_value);
/* Returns "" if `count` is 1, and "s" otherwise. */
const char *string_get_plural_suffix(size_t count);
/* Returns the element of `candidates` with the smallest case-insensitive edit distance to `input`. `candidates` is
   nullptr-terminated and not empty. */
const char *string_find_nearest(const char *input, const char *const *candidates);

/* An immutable, nullptr-terminated array of strings. The functions below return interned lists, which are never freed,
   so records share them without ownership. A nullptr list is empty. */
typedef const char *const *StringList;

/* A list literal, valid until the end of the enclosing block. */
#define STRING_LIST(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* Returns the interned copy of the nullptr-terminated array `strings`. Never nullptr. */
StringList string_list_intern(const char *const *strings);
/* Returns `list` with `string` appended. `list` is unchanged. */
StringList string_list_append(StringList list, const char *string);
/* Splits `text` at each `separator`. An empty `text` gives an empty list. */
StringList string_list_split(const char *text, const char *separator);
/* Returns the elements of `list` joined by `separator`, interned. */
const char *string_list_join(StringList list, const char *separator);
/* Returns the number of elements of `list`. */
size_t string_list_get_count(StringList list);
/* Returns whether an element of `list` equals `string`. */
bool string_list_contains(StringList list, const char *string);

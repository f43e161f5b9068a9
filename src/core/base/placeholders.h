/* Placeholders of the form {name} in a command's arguments. {{name}} expands to the literal text {name}; any other
   brace is literal. */
#pragma once

#include "core/base/row.h"

/* Sets a field of `names` for each placeholder of `argument`, in lower case. Returns the number of occurrences. */
size_t placeholders_collect_names(const char *argument, Row *names);
/* Returns `argument` with each placeholder replaced by the field of `values` that matches it case-insensitively.
   Substituted values are not scanned again. The caller frees the result with g_free. */
char *placeholders_substitute_values(const char *argument, const Row *values);

/* Appends the text `value` of a placeholder to `text`, which has the preceding part of the result. */
typedef void PlaceholderFormatter(void *context, const char *value, GString *text);
/* Like placeholders_substitute_values, but calls `format_value` with `context` for each placeholder. */
char *placeholders_format_values(const char *argument, const Row *values, PlaceholderFormatter *format_value,
                                 void *context);

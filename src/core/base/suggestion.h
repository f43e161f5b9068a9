/* Suggestions for a name that is not valid. */
#pragma once

#include "core/base/string_util.h"

/* Returns the element of the non-empty list `candidates` that `input` probably misspells, or nullptr if none is near.
 */
const char *suggestion_find_name(const char *input, StringList candidates);
/* Returns the hint for an error message, interned: `did you mean "NAME"?`, or else `use one of A, B, C`. */
const char *suggestion_format_hint(const char *input, StringList candidates);

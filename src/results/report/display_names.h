/* Applies the sweep file's `display_names:` to the evaluation tables. */
#pragma once

#include "core/schema/sweep_metadata.h"

/* Returns the text for `name`, which is a model, system, corpus, relation or class. A system without its own text has
   that of its model, followed by its settings. Any other name is unchanged. Interned, or `name` itself. */
const char *display_names_get_text(DisplayNames display_names, const char *name);

/* Returns a copy of `tables` (tests/ and summary/) in which the columns that reports print have the display names, and
   the test sets of `relation: all` are named by their corpora alone. The columns model, relation, a and b keep the
   stored names. The caller frees the result. */
ArrayMap *display_names_convert_tables(DisplayNames display_names, const ArrayMap *tables);

/* The columns of examples/all from which reports form slices, and detect corpora that share documents. None contains
   text of an argument, since a results file must not. */
#pragma once

#include "core/base/array_map.h"
#include "data/corpus/corpus.h"

/* Adds to `examples` the string vector `array_name`, with each pair's value of the slice column `name`, or "" if it has
   none. `name` is one of corpus->extra_column_names, or else "length" or "genre". Sets `*value_count` to the number of
   distinct non-empty values, which is 0 for any other `name`. */
void slice_columns_add_values(const Corpus *corpus, const char *name, const char *array_name, ArrayMap *examples,
                              size_t *value_count);
/* Adds to `examples` the string vector `array_name`, with each pair's overlap_format_pair_hash. */
void slice_columns_add_text_hashes(const Corpus *corpus, const char *array_name, ArrayMap *examples);

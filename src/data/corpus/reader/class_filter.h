/* Applies the options that select the classes from the data: `classes: auto`, sense_level and min_class_count. */
#pragma once

#include "data/corpus/reader/read_options.h"

/* Sets the classes of `corpus` to the senses at the selected level that have enough training pairs. Removes every other
   sense from its pairs, and skips a pair that has none left. A corpus without a training split keeps every class, and
   one without splits counts all its pairs. Does nothing if `options` sets none of the three. */
[[nodiscard]] Status class_filter_apply(const ReadOptions *options, Corpus *corpus, Error *err);

/* Reads a corpus of a results file again, from the paths that the file records. */
#pragma once

#include "data/dataset/dataset.h"

/* Sets the data option `key`, which is "NAME" or "NAME:QUALIFIER". NAME alone also replaces the value of every
   qualified option of that name, except that "pairs" clears "pairs:train" and the other split files. */
void stored_corpus_replace_option(GPtrArray *data_options, const char *key, const char *value);
/* Sets `*corpus`, which the caller frees. `data_options` (DataOption) and `inputs` (InputRecord) are those of one
   corpus of `results_path`, and the reader has the options stored in `inputs`. Rejects a corpus that has moved or
   changed. */
[[nodiscard]] Status stored_corpus_read(const char *results_path, const GPtrArray *data_options,
                                        const GPtrArray *inputs, Corpus **corpus, Error *err);

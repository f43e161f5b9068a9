/* Stores what reports need for `slices:` and for pooling with each corpus's examples. */
#pragma once

#include "engine/plan/prepared_corpus.h"

/* Adds the slice columns that `config` declares, and the text hashes of a named corpus, to the examples of `corpora`
   (PreparedCorpus). Returns STATUS_BAD_INPUT if no corpus has one of the columns, or if one has too many values. */
[[nodiscard]] Status slice_examples_add_columns(const SweepConfig *config, const GPtrArray *corpora, Error *err);

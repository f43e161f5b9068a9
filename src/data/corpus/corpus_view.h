/* Writes a corpus as a pair table. */
#pragma once

#include <stdio.h>

#include "data/corpus/corpus.h"

/* Selects the rows and columns to write. All zero selects every pair, with the columns that the corpus has. */
typedef struct CorpusView {
    const uint32_t *pair_indices; /* (pair_count), or nullptr for all pairs */
    size_t pair_count;
    bool omits_senses;
    const char *const *extra_column_names; /* written after those of the corpus; nullptr-terminated, or nullptr */
    /* Appends to `field` the value of extra column `column_index` for the pair at `pair_index` in the corpus. */
    void (*append_extra_field)(void *context, size_t pair_index, size_t column_index, GString *field);
    void *context;
} CorpusView;

/* Writes `corpus` to `output` as a tab-separated table that corpus_read and pandas can read. `view` may be nullptr.
   Only pairs, pair_count, has_documents, has_splits, has_frames and extra_column_names of `corpus` are read, so it may
   be a compound literal. The caller checks `output` with ferror. */
void corpus_write_table(const Corpus *corpus, const CorpusView *view, FILE *output);

/* Reads a corpus in any supported format: pair tables, DISRPT, CoNLL, PDTB 2.0 and PDTB 3.0. */
#pragma once

#include "core/base/row.h"
#include "data/corpus/corpus.h"

/* Every field but one of the three inputs may be zero, which selects the default. */
typedef struct CorpusSource {
    const char *path;                    /* a file, a directory, or "-" for standard input */
    const char *split_paths[SPLIT_NONE]; /* or one path for each Split; any may be nullptr */
    const Pair *input_pairs;             /* or pairs in memory; only id, text and frames are read, and may be nullptr */
    size_t input_pair_count;
    /* String fields named as in CORPUS_OPTIONS (corpus_option.h). A missing or empty one has its default value, and
       other fields are ignored. May be nullptr. */
    const Row *options;
    bool is_unlabelled;  /* senses and splits are optional, as in pairs to predict */
    bool is_untokenised; /* the text is left unchanged, for a language-specific analyser */
} CorpusSource;

/* Reads `source` into `*corpus`, which has at least one pair and borrows nothing. The caller frees it. */
[[nodiscard]] Status corpus_read(const CorpusSource *source, Corpus **corpus, Error *err);

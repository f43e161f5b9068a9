/* The rules that apply to a complete corpus: consistent splits and frames, and unique ids. */
#pragma once

#include "data/corpus/reader/corpus_reader.h"

/* Validates the pairs of `reader`, of which there is at least one, logs the notices about them, and sets the remaining
   fields of its corpus. On success, transfers the corpus to `*corpus`, which the caller frees. */
[[nodiscard]] Status corpus_reader_finalise(CorpusReader *reader, Corpus **corpus, Error *err);

/* Describes a corpus for the user. */
#pragma once

#include "data/corpus/corpus.h"

/* Appends to `output` the pair counts of `corpus` by split and class, the skipped pairs by reason, and the pairs and
   documents that train has in common with dev or test. */
void corpus_append_summary(const Corpus *corpus, GString *output);

/* The definition of the public corpus handle, for the other files of api/. */
#pragma once

#include "data/corpus/corpus.h"
#include "discosweep/corpus.h"

struct DiscosweepCorpus {
    Corpus *corpus; /* owned */
};

/* Pairs that the `mine` command labelled by their connectives. They are recognised by MINED_ID_PREFIX. */
#pragma once

#include "data/corpus/corpus.h"

/* Returns whether `split` of `corpus` contains a mined pair. */
bool mined_pairs_are_in_split(const Corpus *corpus, Split split);

/* Removes mined pairs from the dev and test splits of `corpus` until, in each, every sense has as many as the rarest:
   the frequency of a connective is no indication of the frequency of its implicit relation. Other pairs are kept. */
void mined_pairs_balance_senses(Corpus *corpus);

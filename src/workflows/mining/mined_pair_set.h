/* The distinct pairs mined from a text, and their output as a pair table. */
#pragma once

#include <stdio.h>

#include "data/corpus/corpus.h"
#include "workflows/mining/connective_match.h"

/* The kind of boundary between a pair's arguments: the output column "cut". */
typedef enum ArgumentBoundary : uint8_t { BOUNDARY_UTTERANCE, BOUNDARY_SENTENCE, BOUNDARY_CLAUSE } ArgumentBoundary;

typedef struct MinedPairSet MinedPairSet;

MinedPairSet *mined_pair_set_new();
void mined_pair_set_free(MinedPairSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MinedPairSet, mined_pair_set_free)

/* Returns the index of the dialogue `id`, adding it if it is new. Dialogues without pairs count towards the splits. */
uint32_t mined_pair_set_add_dialogue(MinedPairSet *set, const char *id);
/* Copies the texts of `pair`, and borrows its connective. Returns false, and adds nothing, if `set` has a pair with the
   same texts. */
bool mined_pair_set_add_pair(MinedPairSet *set, const ArgumentPair *pair, ArgumentBoundary boundary,
                             uint32_t dialogue_index);
size_t mined_pair_set_get_pair_count(const MinedPairSet *set);
size_t mined_pair_set_get_dialogue_count(const MinedPairSet *set);

/* Returns the pairs as a corpus, with `dev_fraction` and `test_fraction` of the dialogues in those splits. Its pairs
   have no frames and no location. The caller frees it, and `set` must outlive it. */
Corpus *mined_pair_set_build_corpus(const MinedPairSet *set, double dev_fraction, double test_fraction);
/* Writes the pairs of `corpus`, which was built from `set`, that are in `split` (all for SPLIT_NONE), with the extra
   columns "connective" and "cut". The caller checks `out` with ferror. */
void mined_pair_set_write_table(const MinedPairSet *set, const Corpus *corpus, Split split, FILE *out);

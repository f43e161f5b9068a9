/* Finds the pairs of another corpus whose text a training corpus contains. */
#pragma once

#include "data/dataset/dataset.h"

/* An argument of at least this many letters and digits is unlikely to recur by chance. */
constexpr size_t MIN_DISTINCTIVE_ARGUMENT_LENGTH = 40;

/* The same for both arguments of a pair together. */
constexpr size_t MIN_DISTINCTIVE_PAIR_LENGTH = 20;

/* Returns the hash of the letters and digits of `pair` in hexadecimal, or "" if the pair is too short to be
   distinctive. The caller frees it. */
char *overlap_format_pair_hash(const Pair *pair);

typedef struct SeenTexts SeenTexts;

/* Returns the texts of the pairs that `dataset`, from dataset_read, trains or selects on in any fold, for looking
   up the pairs of `other`. */
SeenTexts *seen_texts_new(const Dataset *dataset, const Corpus *other);
void seen_texts_free(SeenTexts *texts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SeenTexts, seen_texts_free)

/* Returns whether `texts` has both arguments of `pair` as a pair, in either order, or has one of them that is
   distinctive. So does every pair of a document that has such text in common with a training document of the same
   name. Only letters and digits are compared, ignoring case, because corpora are tokenised differently. */
bool seen_texts_contain_pair(const SeenTexts *texts, const Pair *pair);

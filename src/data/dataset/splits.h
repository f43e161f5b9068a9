/* Assigns pairs to train, dev and test for cross-validation, and removes duplicates between the splits. */
#pragma once

#include "data/corpus/corpus.h"

/* Returns the minimum number of documents for `fold_count` folds: one for each fold, and two that are not in a given
   test split, for its train and dev splits. */
size_t splits_get_min_document_count(size_t fold_count);

/* Fills `pair_splits` (fold_count, pair count). The documents of `corpus` are partitioned into folds, each of which is
   the test split once; about a tenth of the remaining pairs, in complete documents, are dev. The assignment depends
   only on the names and sizes of the documents and on `seed`. Returns the number of documents. If that is below the
   minimum, `pair_splits` is not set. */
size_t splits_assign_folds(const Corpus *corpus, size_t fold_count, uint64_t seed, Split *pair_splits);

/* Sets to SPLIT_NONE each element of `pair_splits` (pair_count) that is `split` and whose two texts also occur in a
   later split. `duplicate_indices` is the result of corpus_find_duplicates. Returns the number of pairs removed. */
size_t splits_remove_duplicates(const uint32_t *duplicate_indices, size_t pair_count, Split split, Split *pair_splits);

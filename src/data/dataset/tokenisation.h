/* Records how the training corpus was tokenised, so that new pairs are tokenised in the same way.

   A corpus that was tokenised by another tool may contain tokens that our tokeniser would split. Its InputRecord then
   has has_other_tokeniser set. The few such tokens that would make one of its own pairs appear untokenised are stored
   as /shared/PAIRS_ID/whole_tokens. */
#pragma once

#include "core/base/vocabulary.h"
#include "core/schema/input_record.h"
#include "data/corpus/corpus.h"

constexpr char UNSPLIT_TOKENS_ARRAY[] = "whole_tokens";

/* Sets is_untokenised and has_other_tokeniser of `record` for the training corpus `corpus`, and adds the string vector
   UNSPLIT_TOKENS_ARRAY to `arrays` unless it would be empty. */
void tokenisation_record_conventions(const Corpus *corpus, InputRecord *record, ArrayMap *arrays);

/* Tokenises the new pairs of `corpus` in place. `record` is the stored input "pairs", and `unsplit_tokens` contains the
   words of its UNSPLIT_TOKENS_ARRAY. The decision for a pair depends only on that pair, not on the rest of `corpus`.
   Rejects Japanese text if the training corpus was English. */
[[nodiscard]] Status tokenisation_apply_conventions(const InputRecord *record, const Vocabulary *unsplit_tokens,
                                                    Corpus *corpus, Error *err);

/* Splits English text into tokenised sentences. */
#pragma once

#include "data/corpus/dialogue.h"
#include "models/japanese/syntax/dependency_tree.h"

/* Appends the sentences of utterance `utterance_index` of `dialogue` to `sentences`, which takes ownership of them
   (g_free). Their tokens are separated by spaces. Wrapped lines of plain text are joined first, so the return value is
   the index of the next unread utterance. */
size_t english_text_split_sentences(const Dialogue *dialogue, size_t utterance_index, GPtrArray *sentences);
/* Replaces the contents of `tree` by the tokens of such a `sentence`, without tags. They point into `sentence`. */
void english_text_split_words(const char *sentence, DependencyTree *tree);

/* Divides text in any language into words. */
#pragma once

#include "core/base/vocabulary.h"
#include "data/corpus/corpus.h"

/* Returns SEGMENTATION_JAPANESE if a tenth of the pairs of `corpus` contain kana; otherwise SEGMENTATION_CHARACTERS if
   most of its arguments are in a script such as Han or Thai and have not been segmented; otherwise
   SEGMENTATION_SPACES. */
Segmentation segmentation_detect_for_corpus(const Corpus *corpus);

/* Appends the index (uint32_t) of each word of the non-empty `text` to `word_indices`, adding new words to
   `vocabulary`. SEGMENTATION_JAPANESE is treated as SEGMENTATION_SPACES. */
void segmentation_append_words(Segmentation segmentation, const char *text, Vocabulary *vocabulary,
                               GArray *word_indices);

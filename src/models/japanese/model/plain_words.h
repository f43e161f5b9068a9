/* The words of a corpus that is not Japanese, in the form that the SVM's features read. */
#pragma once

#include "models/japanese/syntax/packed_trees.h"
#include "models/training/input_context.h"

/* Returns whether the corpus of `context` is divided into words by plain_words_store_spans, and not by MeCab. */
bool plain_words_are_applicable(const InputContext *context);

/* Stores one span for each argument of `corpus` in `arrays`, for packed_trees_load with `prefix`, and adds the words to
   `vocabulary`. Each span is one bunsetsu. */
void plain_words_store_spans(const Corpus *corpus, Segmentation segmentation, Vocabulary *vocabulary, ArrayMap *arrays,
                             const char *prefix);

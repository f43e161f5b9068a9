/* Reads the sentences of unlabelled text, excluding the dialogues that a corpus holds out. Word vectors or an
   autoencoder trained on those dialogues would have seen each test pair with its connective. */
#pragma once

#include "data/corpus/corpus.h"

/* `sentence` has 1 to MAX_JAPANESE_TEXT_BYTES bytes, and is valid until the visitor returns. */
typedef Status SentenceVisitor(void *context, const char *sentence, Error *err);

typedef enum HeldOutPairs : uint8_t {
    HOLD_OUT_DEV_AND_TEST, /* or all pairs of a corpus that has no splits */
    HOLD_OUT_ALL_PAIRS,    /* for cross-validation, in which every pair is tested */
} HeldOutPairs;

typedef struct UnlabelledCounts {
    size_t dialogue_count; /* including those held out */
    size_t held_out_dialogue_count;
    size_t sentence_count;          /* visited */
    size_t too_long_sentence_count; /* skipped */
} UnlabelledCounts;

/* Calls `visit(context, sentence)` for each sentence of the dialogues in `path`, and sets `counts`. Skips a dialogue
   that is the `doc` of a held-out pair of `corpora` (nullptr-terminated), or contains the text of one. A visitor's
   error message is prefixed with the file and line. */
[[nodiscard]] Status unlabelled_text_read(const char *path, const Corpus *const *corpora, HeldOutPairs held_out_pairs,
                                          SentenceVisitor *visit, void *context, UnlabelledCounts *counts, Error *err);
/* Appends `counts` to `summary`, without a line break. */
void unlabelled_text_format_counts(const UnlabelledCounts *counts, GString *summary);

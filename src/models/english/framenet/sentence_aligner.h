/* Locates the text of an argument in a frame parser's sentences, whatever their order and tokenisation. The argument
   may be one sentence, part of a sentence, several sentences, or discontinuous. */
#pragma once

#include "models/english/framenet/annotated_text.h"

typedef struct SentenceAligner SentenceAligner;

typedef enum AlignmentStatus : uint8_t {
    ALIGNMENT_FOUND,
    ALIGNMENT_NOT_FOUND,
    ALIGNMENT_NO_WORDS, /* the argument has no ASCII letter or digit to search for */
} AlignmentStatus;

/* Indexes `parser_output`, which must outlive the aligner. */
SentenceAligner *sentence_aligner_new(const AnnotatedText *parser_output);
void sentence_aligner_free(SentenceAligner *aligner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SentenceAligner, sentence_aligner_free)

/* If `argument` is found, appends to `frame_names` the frames whose targets start in it, each followed by a space. */
AlignmentStatus sentence_aligner_append_frames(const SentenceAligner *aligner, const char *argument,
                                               GString *frame_names);

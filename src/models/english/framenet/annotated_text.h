/* Sentences with their targets (the words that evoke frames), from FrameNet's annotation or a frame parser. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* A labelled span of a sentence. A discontinuous target spans from its first word to its last. */
typedef struct SpanAnnotation {
    uint32_t start, end;   /* byte offsets in the sentence; `end` is exclusive */
    const char *label;     /* a frame name or a part-of-speech tag */
    const char *unit_name; /* the lexical unit of a target; nullptr if the file does not specify it */
} SpanAnnotation;

typedef struct AnnotatedSentence {
    const char *text;
    GArray *targets, *pos_tags; /* of SpanAnnotation */
} AnnotatedSentence;

/* Owns its sentences and their strings. Equal labels share one pointer. */
typedef struct AnnotatedText {
    GArray *sentences; /* of AnnotatedSentence */
    GStringChunk *strings;
    bool is_sparse;                /* the file format omits sentences that have no target */
    size_t omitted_sentence_count; /* such sentences before the last one in the file */
} AnnotatedText;

AnnotatedText *annotated_text_new();
void annotated_text_free(AnnotatedText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AnnotatedText, annotated_text_free)

/* Appends a copy of `sentence`, without annotations. The result is valid until the next sentence is added. */
AnnotatedSentence *annotated_text_add_sentence(AnnotatedText *text, const char *sentence);
/* Adds `target` to the last sentence, copying its strings. Returns an input error if its label is no frame name. */
[[nodiscard]] Status annotated_text_add_target(AnnotatedText *text, SpanAnnotation target, Error *err);
/* Sorts the targets of each sentence by position, and merges those that have the same span and frame. */
void annotated_text_sort_targets(AnnotatedText *text);

/* Appends the sentences in `path`: a FrameNet full-text document, or SEMAFOR XML, which has the same elements. */
[[nodiscard]] Status annotated_text_read_xml(AnnotatedText *text, const char *path, Error *err);
/* Appends the sentences in `path` and sorts the targets. Detects the format: SEMAFOR JSON, SEMAFOR XML or open-sesame
   CoNLL. */
[[nodiscard]] Status annotated_text_read_parser_output(AnnotatedText *text, const char *path, Error *err);

static inline AnnotatedSentence *annotated_text_get_sentence(const AnnotatedText *text, size_t index)
{
    return &g_array_index(text->sentences, AnnotatedSentence, index);
}

/* The built-in frame tagger. Training on a FrameNet release gives the same tagger on every machine, and the tags of a
   text depend on that text only. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

typedef struct FrameTagger FrameTagger;

/* A lexical unit that matches a span of a text. */
typedef struct FrameCandidate {
    uint32_t start, end;    /* byte offsets in the text; `end` is exclusive */
    const char *frame_name; /* owned by the tagger */
    float probability;
    bool is_selected; /* the selected candidates are the tags of the text */
} FrameCandidate;

/* Trains a tagger on the release in `framenet_directory`, or loads it from the array cache. The caller frees `*tagger`.
 */
[[nodiscard]] Status frame_tagger_train(const char *framenet_directory, FrameTagger **tagger, Error *err);
void frame_tagger_free(FrameTagger *tagger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameTagger, frame_tagger_free)

/* Hashes the lexicon, weights and threshold: taggers with equal hashes produce equal tags. */
uint64_t frame_tagger_compute_hash(const FrameTagger *tagger);

/* Replaces the contents of `candidates` (of FrameCandidate) by the candidates of `text`, in text order. `text` is UTF-8
   with spaces between its tokens. */
void frame_tagger_tag_text(const FrameTagger *tagger, const char *text, GArray *candidates);

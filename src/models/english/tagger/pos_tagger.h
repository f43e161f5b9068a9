/* A part-of-speech tagger: an averaged perceptron trained on the tags in FrameNet's full-text annotation. */
#pragma once

#include "core/base/array_map.h"
#include "models/english/framenet/annotated_text.h"
#include "models/english/tagger/token_sequence.h"

/* The values of TaggerToken.pos_tag that other files test; pos_tagger.c lists all of them. */
enum : uint8_t {
    POS_OTHER,
    POS_SINGULAR_NOUN,
    POS_PLURAL_NOUN,
    POS_PROPER_NOUN,
    POS_NUMBER,
    POS_PRONOUN,
    POS_FIRST_VERB,
    POS_LAST_VERB = POS_FIRST_VERB + 5
};

typedef struct PosTagger PosTagger;

/* `sequences` has the result of lexicon_tokenise_text for each sentence of `text`; training overwrites their pos_tag
   fields. The caller frees the result. */
PosTagger *pos_tagger_train(const AnnotatedText *text, TokenSequence *sequences);
/* Adds the weights of `tagger` to `arrays`, which borrows them. */
void pos_tagger_link_weights(const PosTagger *tagger, ArrayMap *arrays);
/* Returns a copy of the tagger that pos_tagger_link_weights added to `arrays`. The caller frees it. */
PosTagger *pos_tagger_load(const ArrayMap *arrays);
void pos_tagger_free(PosTagger *tagger);
/* Hashes all weights. */
uint64_t pos_tagger_compute_hash(const PosTagger *tagger);

/* Sets the pos_tag of each token of `sequence`, a result of lexicon_tokenise_text. */
void pos_tagger_tag_tokens(const PosTagger *tagger, TokenSequence *sequence);

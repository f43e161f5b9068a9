/* FrameNet's lexical units in every inflected form, indexed by their first word. */
#pragma once

#include "models/english/framenet/lexical_unit_table.h"
#include "models/english/tagger/inflection.h"
#include "models/english/tagger/token_sequence.h"

constexpr size_t LEXICON_MAX_UNIT_WORDS = 7; /* longer units are omitted */
constexpr size_t LEXICON_MAX_MATCHES = 63;   /* at one token; FrameNet 1.7 needs fewer than half */

/* One form of one lexical unit. Features use hashes of names, so they do not depend on the order of the release's
   files. */
typedef struct LexiconEntry {
    uint64_t word_hashes[LEXICON_MAX_UNIT_WORDS];
    uint64_t unit_hash, lemma_hash, pos_hash, frame_hash;
    const char *frame_name;
    uint32_t example_count, unit_id;
    uint8_t word_count;
    Inflection inflection;
    bool is_separable; /* an object may follow the first word: "took it apart" */
} LexiconEntry;

/* The entries that start with one word. */
typedef struct WordForm {
    const LexiconEntry *entries;
    uint32_t entry_count;
    uint32_t category_mask; /* a bit for each part of speech and inflection among the one-word entries */
    uint64_t frame_hash;    /* of the one-word entry with the most examples: an approximate semantic class */
} WordForm;

typedef struct LexiconMatch {
    const LexiconEntry *entry;
    uint32_t gap_length; /* tokens between the entry's first word and its second */
    uint32_t last_token_index;
} LexiconMatch;

typedef struct Lexicon Lexicon;

/* `framenet` must outlive the lexicon; `units` need not. */
Lexicon *lexicon_new(const FrameNet *framenet, const LexicalUnitTable *units);
void lexicon_free(Lexicon *lexicon);
/* Hashes the unit, example count, id and words of every entry. */
uint64_t lexicon_compute_hash(const Lexicon *lexicon);

/* Splits `text` into tokens and sets the form of each; an unknown word gets a form without entries. The caller releases
   the result with token_sequence_clear. */
TokenSequence lexicon_tokenise_text(const Lexicon *lexicon, const char *text);
/* Fills `matches` with the entries that match at token `first_index` of `sequence`, a result of lexicon_tokenise_text.
   Returns their count. */
size_t lexicon_find_matches(const TokenSequence *sequence, size_t first_index,
                            LexiconMatch matches[static LEXICON_MAX_MATCHES]);

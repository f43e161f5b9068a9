/* The frame tagger's representation of a text: tokens identified by their hashes. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The values are hashed into features, so their order is fixed. */
typedef enum WordShape : uint8_t {
    WORD_SHAPE_PADDING,
    WORD_SHAPE_LOWER_CASE,
    WORD_SHAPE_CAPITALISED,
    WORD_SHAPE_UPPER_CASE,
    WORD_SHAPE_NUMBER,
    WORD_SHAPE_PUNCTUATION,
} WordShape;

typedef struct TaggerToken {
    uint32_t start, end; /* byte offsets in the text; `end` is exclusive */
    uint64_t word_hash;  /* of the word in lower case */
    uint32_t suffix;     /* its last four bytes; the last is the least significant */
    WordShape shape;
    uint8_t pos_tag;             /* set by pos_tagger_tag_tokens */
    const struct WordForm *form; /* the lexicon entries that start with this word; set by lexicon_tokenise_text */
} TaggerToken;

/* All-zero tokens before the first token and after the last, so that context features need no bounds checks. */
constexpr size_t PADDING_TOKEN_COUNT = 5;

typedef struct TokenSequence {
    TaggerToken *tokens; /* the first token after the padding */
    size_t token_count;
} TokenSequence;

/* Splits `text` at whitespace, and around hyphens and slashes inside words, because corpora differ in whether they
   split those. The caller releases the result with token_sequence_clear. */
TokenSequence token_sequence_split_text(const char *text);
void token_sequence_clear(TokenSequence *sequence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TokenSequence, token_sequence_clear)

/* Returns the index of the token that contains `byte_offset`, or else of the next token, or else token_count. */
size_t token_sequence_find_offset(const TokenSequence *sequence, uint32_t byte_offset);

/* Hashes two feature values into their conjunction. Only the high bits of the result are well mixed. */
static inline uint64_t feature_combine(uint64_t first, uint64_t second)
{
    return ((first ^ (first >> 29)) * 0xbf58476d1ce4e5b9 + second) * 0x9e3779b97f4a7c15;
}

/* A word of a sentence, with the part-of-speech columns that MeCab assigned to it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Borrows both strings. */
typedef struct TaggedWord {
    const char *text;     /* not NUL-terminated */
    size_t length;        /* of `text`, in bytes */
    const char *features; /* MeCab's comma-separated columns; "" if the word comes from another source */
} TaggedWord;

typedef enum WordRole : uint8_t {
    WORD_ROLE_CONTENT,
    WORD_ROLE_FUNCTION,    /* particle, auxiliary, copula or suffix */
    WORD_ROLE_PUNCTUATION, /* punctuation, symbol or space */
} WordRole;

/* Classifies `word` by its part of speech, in any of the JUMAN, IPAdic and UniDic tag sets. */
WordRole tagged_word_get_role(const TaggedWord *word);
/* Whether the part of speech of `word`, its first feature column, is `tag`. */
bool tagged_word_has_pos(const TaggedWord *word, const char *tag);
/* Whether the part of speech of `word`, or its first subcategory, is `tag`. */
bool tagged_word_has_tag(const TaggedWord *word, const char *tag);

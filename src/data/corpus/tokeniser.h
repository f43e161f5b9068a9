/* Splits English text into Penn Treebank-style tokens, separated by single spaces. No character is replaced: quotes
   and brackets are unchanged, and hyphenated words are not split. All text is valid UTF-8. */
#pragma once

#include <glib.h>

/* Appends `text` to `output`, trimmed, with each run of whitespace or control characters replaced by one space. An
   ideographic space is kept unless it is at either end. A combining accent is composed with its letter. The other
   functions call the result normalised text. */
void tokeniser_normalise_whitespace(GString *output, const char *text);
/* Replaces the normalised `text` with its tokens. Tokenising the result again does not change it. */
void tokeniser_split_english(GString *text);

/* The counts that indicate whether a text is already tokenised. */
typedef struct TokenisationCounts {
    size_t separate_count; /* commas, final full stops, clitics and the like that are already separate tokens */
    size_t unsplit_count;  /* words that tokeniser_split_english would split */
} TokenisationCounts;

/* Returns the TokenisationCounts of the normalised `text`. */
TokenisationCounts tokeniser_count_indicators(const char *text);
/* Calls tokeniser_split_english on the normalised `text` if its unsplit_count exceeds its separate_count. */
void tokeniser_split_if_raw(GString *text);
/* Returns whether `text` contains kana or Han characters. */
bool tokeniser_is_japanese(const char *text);

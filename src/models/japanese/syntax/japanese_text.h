/* Normalisation and sentence splitting of Japanese text. All arguments must be valid UTF-8. */
#pragma once

#include <glib.h>

/* The limit for a sentence or an argument. MeCab's run time is quadratic in a run of characters of one script. */
constexpr size_t MAX_JAPANESE_TEXT_BYTES = 10'000;

/* Returns a copy of the first `length` bytes of `text`, in which half-width kana are full-width, combining voicing
   marks are composed, and control characters are spaces. The dictionaries contain only these forms. The caller frees
   the result with g_free. */
char *japanese_text_normalise(const char *text, size_t length);

/* Appends the sentences of `text` to `sentences`, which takes ownership of them (g_free). A sentence ends after a run
   of terminators or at a line break. Each is normalised, trimmed and not empty. */
void japanese_text_split_sentences(const char *text, GPtrArray *sentences);

/* Whether `character` ends a sentence: one of 。｡！？!? */
bool japanese_text_is_terminator(gunichar character);

/* Assigns indices to distinct strings, from 0, in order of first occurrence. */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr uint32_t VOCABULARY_ABSENT = UINT32_MAX;

typedef struct Vocabulary Vocabulary;

Vocabulary *vocabulary_new();
void vocabulary_free(Vocabulary *vocabulary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vocabulary, vocabulary_free)

/* Returns the index of `word`, adding a copy of it if it is absent. */
uint32_t vocabulary_add_word(Vocabulary *vocabulary, const char *word);
/* Returns the index of `word`, or VOCABULARY_ABSENT. */
uint32_t vocabulary_find_word(const Vocabulary *vocabulary, const char *word);
/* Returns the number of words. */
size_t vocabulary_get_size(const Vocabulary *vocabulary);
/* Returns the words by index, nullptr-terminated. The array is valid until the next word is added. */
const char *const *vocabulary_get_words(const Vocabulary *vocabulary);

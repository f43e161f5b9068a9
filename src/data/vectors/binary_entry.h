/* Finds the end of a word in word2vec's binary format. A space ends the word, but gensim also writes words that contain
   spaces, and the bytes of a float may resemble text. */
#pragma once

#include <stddef.h>

/* Returns the space that precedes the entry's `dim` floats: `first_space`, or a later one up to `word_limit` if that
   gives more plausible floats and a more plausible next word. The bytes up to `end` include `dim` floats after
   `first_space`, and the next word unless the file ends first. */
char *binary_entry_find_word_end(char *first_space, const char *word_limit, const char *end, size_t dim);

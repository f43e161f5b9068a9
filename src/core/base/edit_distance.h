/* The distance between two spellings. */
#pragma once

#include <stddef.h>

/* Returns the number of insertions, deletions, substitutions and transpositions of adjacent bytes that turn `a` into
   `b`, ignoring ASCII case. Only the first 64 bytes are compared. */
size_t edit_distance_compute(const char *a, const char *b);

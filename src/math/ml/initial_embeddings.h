/* The initial vector of each word of a vocabulary. */
#pragma once

#include <stdint.h>

#include "math/kernels/matrix.h"

/* Borrows its arrays. */
typedef struct InitialEmbeddings {
    Matrix vectors;              /* (word count, dim), with padded rows */
    const uint8_t *is_known;     /* (word count): whether the vectors file contains the word */
    const uint64_t *word_hashes; /* (word count): of each word's text */
    float standard_deviation;    /* of the elements of the known vectors */
} InitialEmbeddings;

/* Sets `vector` (dim) to the initial vector of the unknown word `word_index`: uniform, with the standard deviation of
   the known vectors. It depends only on `seed` and the word's text, so it is the same in every corpus. */
void initial_embeddings_draw_vector(const InitialEmbeddings *embeddings, uint64_t seed, uint32_t word_index,
                                    float *vector);

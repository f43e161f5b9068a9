/* Reads pre-trained word vectors: word2vec (binary or text), GloVe or fastText .vec, gzip-compressed or not. */
#pragma once

#include "core/base/error.h"
#include "core/base/vocabulary.h"

/* The vectors of a vocabulary, indexed as its words are. */
typedef struct WordVectors {
    size_t word_count, dim;
    float *values;       /* (word_count, dim); finite, and zero for a word without a vector */
    uint8_t *has_vector; /* (word_count) */
} WordVectors;

/* Reads from `path` the vectors of the words in `vocabulary`. Each word is looked up as written, then in lower case.
   The caller frees `*vectors`. */
[[nodiscard]] Status word_vectors_read(const char *path, const Vocabulary *vocabulary, WordVectors **vectors,
                                       Error *err);
void word_vectors_free(WordVectors *vectors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordVectors, word_vectors_free)

/* Receives a `word` and its `vector` of `dim` finite values, which are valid until the call returns. */
typedef void WordVectorVisitor(void *context, const char *word, const float *vector, size_t dim);
/* Calls `visit` with `context` for every entry of the file at `path`, in file order. */
[[nodiscard]] Status word_vectors_scan_file(const char *path, WordVectorVisitor *visit, void *context, Error *err);

/* Appends a line to `summary` with the percentages of a corpus's tokens and types that have a vector. `tokens` contains
   the word index of each of its `token_count` tokens, and `path` is the vectors' file. Rejects a token coverage below
   10%. */
[[nodiscard]] Status word_vectors_check_coverage(const WordVectors *vectors, const char *path, const uint32_t *tokens,
                                                 size_t token_count, GString *summary, Error *err);

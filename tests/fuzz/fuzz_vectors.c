/* Fuzzes the readers of word vectors. */
#include <math.h>

#include "data/vectors/word_vectors.h"
#include "fuzz/fuzz.h"

static void check_finite(void *, const char *, const float *vector, size_t dim)
{
    for (size_t i = 0; i < dim; i++)
        g_assert(isfinite(vector[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_write_file("vectors", data, size);
    g_autoptr(Vocabulary) vocabulary = vocabulary_new();
    vocabulary_add_word(vocabulary, "Tide");
    vocabulary_add_word(vocabulary, "ebb");
    g_autoptr(WordVectors) vectors = nullptr;
    Error err;
    bool is_scanned = fuzz_check_status(word_vectors_scan_file(path, check_finite, nullptr, &err), &err);
    bool is_read = fuzz_check_status(word_vectors_read(path, vocabulary, &vectors, &err), &err);
    g_assert(is_read || !is_scanned);
    if (is_read)
        check_finite(nullptr, "", vectors->values, vectors->word_count * vectors->dim);
    return 0;
}

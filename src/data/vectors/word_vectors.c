#include "data/vectors/word_vectors.h"

#include <string.h>

#include "data/vectors/vector_file.h"

constexpr double MIN_TOKEN_COVERAGE_PERCENT = 10;

/* Returns the words to search the file for: those of `vocabulary`, with the same indices, followed by their lower-case
   forms. Sets lower_case_indices[i] to the index of the lower-case form of word i. The caller frees the result. */
static Vocabulary *build_search_keys(const Vocabulary *vocabulary, uint32_t *lower_case_indices)
{
    Vocabulary *keys = vocabulary_new();
    const char *const *words = vocabulary_get_words(vocabulary);
    for (size_t i = 0; words[i]; i++)
        vocabulary_add_word(keys, words[i]);
    for (size_t i = 0; words[i]; i++) {
        bool is_utf8 = g_utf8_validate(words[i], -1, nullptr);
        g_autofree char *lower_case = is_utf8 ? g_utf8_strdown(words[i], -1) : g_ascii_strdown(words[i], -1);
        lower_case_indices[i] = vocabulary_add_word(keys, lower_case);
    }
    return keys;
}

/* Reads the vector of each of `keys` into `vectors`. If the file has a word twice, its first vector is used. */
static Status read_key_vectors(VectorFile *file, const Vocabulary *keys, WordVectors *vectors, Error *err)
{
    for (;;) {
        TRY(vector_file_read_entry(file, err));
        if (!file->word)
            return STATUS_OK;
        uint32_t key_index = vocabulary_find_word(keys, file->word);
        if (key_index != VOCABULARY_ABSENT && !vectors->has_vector[key_index]) {
            TRY(vector_file_parse_values(file, vectors->values + key_index * vectors->dim, err));
            vectors->has_vector[key_index] = true;
        }
    }
}

Status word_vectors_read(const char *path, const Vocabulary *vocabulary, WordVectors **vectors, Error *err)
{
    g_auto(VectorFile) file = {};
    TRY(vector_file_open(&file, path, err));
    size_t word_count = vocabulary_get_size(vocabulary), dim = file.dim;
    g_autofree uint32_t *lower_case_indices = g_new0(uint32_t, word_count);
    g_autoptr(Vocabulary) keys = build_search_keys(vocabulary, lower_case_indices);
    size_t key_count = vocabulary_get_size(keys);

    g_autoptr(WordVectors) result = g_new(WordVectors, 1);
    *result = (WordVectors){word_count, dim, g_new0(float, (key_count * dim)), g_new0(uint8_t, key_count)};
    TRY(read_key_vectors(&file, keys, result, err));
    for (size_t i = 0; i < word_count; i++) {
        if (!result->has_vector[i] && result->has_vector[lower_case_indices[i]]) {
            memcpy(result->values + i * dim, result->values + lower_case_indices[i] * dim, dim * sizeof(float));
            result->has_vector[i] = true;
        }
    }
    result->values = g_renew(float, result->values, (word_count * dim)); /* discards the rows of the additional keys */
    *vectors = g_steal_pointer(&result);
    return STATUS_OK;
}

void word_vectors_free(WordVectors *vectors)
{
    if (!vectors)
        return;
    g_free(vectors->values);
    g_free(vectors->has_vector);
    g_free(vectors);
}

Status word_vectors_scan_file(const char *path, WordVectorVisitor *visit, void *context, Error *err)
{
    g_auto(VectorFile) file = {};
    TRY(vector_file_open(&file, path, err));
    g_autofree float *values = g_new(float, file.dim);
    for (;;) {
        TRY(vector_file_read_entry(&file, err));
        if (!file.word)
            return STATUS_OK;
        TRY(vector_file_parse_values(&file, values, err));
        visit(context, file.word, values, file.dim);
    }
}

static double compute_percentage(size_t count, size_t total_count)
{
    return total_count ? 100.0 * (double)count / (double)total_count : 0;
}

Status word_vectors_check_coverage(const WordVectors *vectors, const char *path, const uint32_t *tokens,
                                   size_t token_count, GString *summary, Error *err)
{
    g_autofree bool *is_counted = g_new0(bool, vectors->word_count + 1);
    size_t covered_token_count = 0, type_count = 0, covered_type_count = 0;
    for (size_t i = 0; i < token_count; i++) {
        bool has_vector = vectors->has_vector[tokens[i]], is_new_type = !is_counted[tokens[i]];
        is_counted[tokens[i]] = true;
        covered_token_count += has_vector;
        type_count += is_new_type;
        covered_type_count += is_new_type && has_vector;
    }
    double token_percentage = compute_percentage(covered_token_count, token_count);
    if (token_percentage < MIN_TOKEN_COVERAGE_PERCENT)
        return INPUT_ERROR(err,
                           "%s: the vectors cover only %.1f%% of the corpus's %zu tokens; use vectors of the same "
                           "language and tokenisation",
                           path, token_percentage, token_count);
    g_autofree char *file_name = g_path_get_basename(path);
    g_string_append_printf(
        summary, "Vectors: %s (%zu dimensions) covers %.1f%% of %zu tokens and %.1f%% of %zu types.\n", file_name,
        vectors->dim, token_percentage, token_count, compute_percentage(covered_type_count, type_count), type_count);
    return STATUS_OK;
}

/* Prints the output of the word-vector reader.

   scan FILE           every entry, as a word and its values separated by tabs
   select FILE WORDS   how many of the words in the file WORDS (one per line) have a vector, and the sum of their values
 */
#include <stdio.h>
#include <string.h>

#include "data/vectors/word_vectors.h"

static void print_entry(void *, const char *word, const float *vector, size_t dim)
{
    printf("%s", word);
    for (size_t i = 0; i < dim; i++)
        printf("\t%.9g", vector[i]);
    printf("\n");
}

static Status print_selection_totals(const char *vectors_path, const char *words_path, Error *err)
{
    g_autofree char *contents = nullptr;
    if (!g_file_get_contents(words_path, &contents, nullptr, nullptr))
        return INPUT_ERROR(err, "%s: cannot read the file", words_path);
    g_auto(GStrv) words = g_strsplit(contents, "\n", 0);
    g_autoptr(Vocabulary) vocabulary = vocabulary_new();
    for (char **word = words; *word; word++)
        vocabulary_add_word(vocabulary, *word);
    g_autoptr(WordVectors) vectors = nullptr;
    TRY(word_vectors_read(vectors_path, vocabulary, &vectors, err));
    size_t vector_count = 0;
    double sum = 0;
    for (size_t i = 0; i < vectors->word_count; i++)
        vector_count += vectors->has_vector[i];
    for (size_t i = 0; i < vectors->word_count * vectors->dim; i++)
        sum += vectors->values[i];
    printf("%zu %.17g\n", vector_count, sum);
    return STATUS_OK;
}

static Status run_command(int argument_count, char **arguments, Error *err)
{
    if (argument_count == 3 && strcmp(arguments[1], "scan") == 0)
        return word_vectors_scan_file(arguments[2], print_entry, nullptr, err);
    if (argument_count == 4 && strcmp(arguments[1], "select") == 0)
        return print_selection_totals(arguments[2], arguments[3], err);
    return INPUT_ERROR(err, "usage: vectors_driver scan FILE | select FILE WORDS");
}

int main(int argument_count, char **arguments)
{
    Error err;
    Status status = run_command(argument_count, arguments, &err);
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", err.message);
    return status;
}

#include "data/dataset/slice_columns.h"

#include <math.h>
#include <string.h>

#include "core/base/vocabulary.h"
#include "data/dataset/overlap.h"
#include "math/stats/sample.h"

constexpr size_t LENGTH_BAND_COUNT = 3;

/* Returns the number of words in both arguments, or of characters if the text is not divided into words. */
static double measure_pair(const Corpus *corpus, const Pair *pair)
{
    size_t length = 0;
    for (size_t i = 0; i < 2; i++) {
        if (corpus->segmentation == SEGMENTATION_JAPANESE)
            length += (size_t)g_utf8_strlen(pair->text[i], -1);
        else
            for (const char *word = pair->text[i]; word; word = strchr(word + 1, ' '))
                length++;
    }
    return (double)length;
}

/* Appends each pair's range of lengths, as in "12..30". The ranges end at the terciles of the whole corpus. */
static void append_length_bands(const Corpus *corpus, GPtrArray *values)
{
    size_t pair_count = corpus->pair_count;
    g_autofree double *lengths = g_new(double, pair_count);
    for (size_t i = 0; i < pair_count; i++)
        lengths[i] = measure_pair(corpus, &corpus->pairs[i]);
    g_autofree double *sorted = g_memdup2(lengths, pair_count * sizeof *lengths);
    sample_sort_values(sorted, pair_count);
    for (size_t i = 0; i < pair_count; i++) {
        double min_length = sorted[0], max_length = 0;
        for (size_t band = 1; band <= LENGTH_BAND_COUNT && max_length < lengths[i]; band++) {
            min_length = fmax(min_length, max_length + 1);
            max_length = sorted[(band * pair_count - 1) / LENGTH_BAND_COUNT];
        }
        g_ptr_array_add(values, g_strdup_printf("%.0f..%.0f", min_length, max_length));
    }
}

/* Returns the genre in a document name of the form GUM_GENRE_TITLE or GENTLE_GENRE_TITLE, or "". The caller frees it.
 */
static char *parse_genre(const char *document)
{
    g_auto(GStrv) parts = g_strsplit(document, "_", 3);
    bool has_genre = g_strv_length(parts) == 3 && string_list_contains(STRING_LIST("GUM", "GENTLE"), parts[0]);
    return g_strdup(has_genre ? parts[1] : "");
}

static void append_values(const Corpus *corpus, const char *name, GPtrArray *values)
{
    size_t column_index = 0, column_count = string_list_get_count(corpus->extra_column_names);
    while (column_index < column_count && g_ascii_strcasecmp(corpus->extra_column_names[column_index], name) != 0)
        column_index++;
    if (column_index == column_count && g_str_equal(name, "length")) {
        append_length_bands(corpus, values);
        return;
    }
    for (size_t i = 0; i < corpus->pair_count; i++) {
        if (column_index == column_count) {
            g_ptr_array_add(values, parse_genre(g_str_equal(name, "genre") ? corpus->pairs[i].document : ""));
            continue;
        }
        GString *value = g_string_new(nullptr);
        pair_append_extra_field(&corpus->pairs[i], column_index, value);
        g_ptr_array_add(values, g_string_free(value, false));
    }
}

void slice_columns_add_values(const Corpus *corpus, const char *name, const char *array_name, ArrayMap *examples,
                              size_t *value_count)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    append_values(corpus, name, values);
    g_autoptr(Vocabulary) distinct_values = vocabulary_new();
    for (size_t i = 0; i < values->len; i++)
        if (*(const char *)values->pdata[i])
            vocabulary_add_word(distinct_values, values->pdata[i]);
    *value_count = vocabulary_get_size(distinct_values);
    array_map_put_strings(examples, array_name, (StringList)values->pdata, values->len);
}

void slice_columns_add_text_hashes(const Corpus *corpus, const char *array_name, ArrayMap *examples)
{
    g_autoptr(GPtrArray) hashes = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < corpus->pair_count; i++)
        g_ptr_array_add(hashes, overlap_format_pair_hash(&corpus->pairs[i]));
    array_map_put_strings(examples, array_name, (StringList)hashes->pdata, hashes->len);
}

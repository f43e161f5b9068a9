#include "workflows/explain/frame_neighbourhood.h"

#include <math.h>
#include <string.h>

#include "data/vectors/word_vectors.h"
#include "math/kernels/blas.h"
#include "math/kernels/kernels.h"

constexpr size_t BATCH_SIZE = 256; /* file entries that are compared with the queries in one matrix product */

/* Borrows all of its pointers. */
typedef struct NeighbourSearch {
    const NeighbourSearchOptions *options;
    const Vocabulary *words;    /* of the selected frames, and the query */
    const WordVectors *vectors; /* of `words` */
    bool *has_exact_entry;      /* for each of `words`: the file has it in the same letter case */
    GArray *neighbourhoods;
    Matrix queries; /* (neighbourhood count, dim), normalised */
    Matrix batch;   /* (BATCH_SIZE, dim), normalised */
    Matrix cosines; /* (neighbourhood count, BATCH_SIZE) */
    GPtrArray *batch_words;
    size_t vector_count;
} NeighbourSearch;

static_assert(offsetof(FrameWord, word) == 0 && offsetof(WordNeighbour, word) == 0);

static void free_element_word(void *element)
{
    g_free(*(char **)element);
}

/* Returns an array of FrameWord or of WordNeighbour that owns the words. */
static GArray *create_word_array(size_t element_size)
{
    GArray *array = g_array_new(false, false, element_size);
    g_array_set_clear_func(array, free_element_word);
    return array;
}

static void clear_neighbourhood(void *element)
{
    FrameNeighbourhood *neighbourhood = element;
    g_free(neighbourhood->query);
    g_array_unref(neighbourhood->words);
    g_array_unref(neighbourhood->neighbours);
}

/* Returns a copy of `lemma` as vector files spell phrases. */
static char *join_with_underscores(const char *lemma)
{
    return g_strdelimit(g_strdup(lemma), " ", '_');
}

/* `word` is in search->words. Returns nullptr if it has no vector. */
static const float *find_vector(const NeighbourSearch *search, const char *word)
{
    uint32_t index = vocabulary_find_word(search->words, word);
    return search->vectors->has_vector[index] ? search->vectors->values + index * search->vectors->dim : nullptr;
}

static void normalise_vector(float *output, const float *vector, size_t dim)
{
    float norm = sqrtf(kernels.dot(vector, vector, dim));
    for (size_t i = 0; i < dim; i++)
        output[i] = norm > 0 ? vector[i] / norm : 0;
}

static char *select_query(const NeighbourSearch *search, uint32_t frame_index, const LexicalUnit *units,
                          size_t unit_count)
{
    if (search->options->query)
        return join_with_underscores(search->options->query);
    const char *frame_name = vocabulary_get_words(search->options->framenet->frames)[frame_index];
    const char *best_lemma = nullptr;
    uint64_t best_priority = 0;
    for (size_t i = 0; i < unit_count; i++) {
        g_autofree char *word = join_with_underscores(units[i].lemma);
        uint64_t priority =
            g_ascii_strcasecmp(word, frame_name) == 0 ? UINT64_MAX : units[i].example_count + (uint64_t)1;
        if (priority > best_priority && find_vector(search, word)) {
            best_priority = priority;
            best_lemma = units[i].lemma;
        }
    }
    return best_lemma ? join_with_underscores(best_lemma) : nullptr;
}

/* Returns the neighbourhood of a frame without neighbours and ranks, and sets `query_vector` (dim). */
static FrameNeighbourhood create_neighbourhood(const NeighbourSearch *search, uint32_t frame_index, float *query_vector)
{
    size_t unit_count, dim = search->vectors->dim;
    const LexicalUnit *units = lexical_unit_table_get_frame_units(search->options->units, frame_index, &unit_count);
    FrameNeighbourhood neighbourhood = {.frame_index = frame_index,
                                        .query = select_query(search, frame_index, units, unit_count),
                                        .words = create_word_array(sizeof(FrameWord)),
                                        .neighbours = create_word_array(sizeof(WordNeighbour))};
    g_autoptr(Vocabulary) seen_words = vocabulary_new();
    if (neighbourhood.query) {
        vocabulary_add_word(seen_words, neighbourhood.query);
        normalise_vector(query_vector, find_vector(search, neighbourhood.query), dim);
    }
    g_autofree float *normalised = g_new(float, dim);
    for (size_t i = 0; i < unit_count; i++) {
        g_autofree char *word = join_with_underscores(units[i].lemma);
        if (vocabulary_find_word(seen_words, word) != VOCABULARY_ABSENT)
            continue;
        vocabulary_add_word(seen_words, word);
        const float *vector = find_vector(search, word);
        FrameWord frame_word = {.word = g_steal_pointer(&word), .has_vector = vector, .cosine = NAN};
        if (vector) {
            normalise_vector(normalised, vector, dim);
            frame_word.cosine = kernels.dot(normalised, query_vector, dim);
        }
        g_array_append_val(neighbourhood.words, frame_word);
    }
    return neighbourhood;
}

/* Inserts `word` in order, and keeps neighbour_count + 1 neighbours, because the query is its own neighbour. */
static void insert_neighbour(GArray *neighbours, size_t neighbour_count, const char *word, float cosine)
{
    guint index = neighbours->len;
    while (index > 0 && g_array_index(neighbours, WordNeighbour, index - 1).cosine < cosine)
        index--;
    if (index > neighbour_count)
        return;
    g_array_insert_vals(neighbours, index, &(WordNeighbour){g_strdup(word), cosine}, 1);
    g_array_set_size(neighbours, MIN(neighbours->len, neighbour_count + 1));
}

static void flush_batch(NeighbourSearch *search)
{
    size_t batch_size = search->batch_words->len, neighbour_count = search->options->neighbour_count;
    matrix_multiply_transposed_b(matrix_slice_columns(search->cosines, 0, batch_size), search->queries,
                                 matrix_slice_rows(search->batch, 0, batch_size), 0);
    for (size_t query_index = 0; query_index < search->neighbourhoods->len; query_index++) {
        const FrameNeighbourhood *neighbourhood =
            &g_array_index(search->neighbourhoods, FrameNeighbourhood, query_index);
        GArray *neighbours = neighbourhood->neighbours;
        float min_cosine = neighbours->len > neighbour_count
                               ? g_array_index(neighbours, WordNeighbour, neighbour_count).cosine
                               : -INFINITY;
        const float *cosines = matrix_get_row(search->cosines, query_index);
        for (size_t i = 0; neighbourhood->query && i < batch_size; i++)
            if (cosines[i] > min_cosine)
                insert_neighbour(neighbours, neighbour_count, search->batch_words->pdata[i], cosines[i]);
    }
    g_ptr_array_set_size(search->batch_words, 0);
}

static void on_vector(void *context, const char *word, const float *vector, size_t dim)
{
    NeighbourSearch *search = context;
    uint32_t word_index = vocabulary_find_word(search->words, word);
    if (word_index != VOCABULARY_ABSENT)
        search->has_exact_entry[word_index] = true;
    normalise_vector(matrix_get_row(search->batch, search->batch_words->len), vector,
                     MIN(dim, search->batch.column_count));
    g_ptr_array_add(search->batch_words, g_strdup(word));
    search->vector_count++;
    if (search->batch_words->len == BATCH_SIZE)
        flush_batch(search);
}

/* Returns the rank, from 1, of the file's entry for `word` in `neighbours`, or 0 if it is absent. */
static size_t find_rank(const NeighbourSearch *search, const GArray *neighbours, const char *word)
{
    bool has_exact_entry = search->has_exact_entry[vocabulary_find_word(search->words, word)];
    g_autofree char *entry = has_exact_entry ? g_strdup(word) : g_utf8_strdown(word, -1);
    for (size_t i = 0; i < neighbours->len; i++)
        if (strcmp(g_array_index(neighbours, WordNeighbour, i).word, entry) == 0)
            return i + 1;
    return 0;
}

/* Removes the query from its own neighbours, and sets the rank of each word of the frame. */
static void rank_words(const NeighbourSearch *search, FrameNeighbourhood *neighbourhood)
{
    GArray *neighbours = neighbourhood->neighbours;
    size_t query_rank = neighbourhood->query ? find_rank(search, neighbours, neighbourhood->query) : 0;
    if (query_rank)
        g_array_remove_index(neighbours, query_rank - 1);
    g_array_set_size(neighbours, MIN(neighbours->len, search->options->neighbour_count));
    for (size_t i = 0; i < neighbourhood->words->len; i++) {
        FrameWord *word = &g_array_index(neighbourhood->words, FrameWord, i);
        word->rank = find_rank(search, neighbours, word->word);
    }
}

static Vocabulary *collect_frame_words(const NeighbourSearchOptions *options)
{
    Vocabulary *words = vocabulary_new();
    for (size_t i = 0; i < options->units->unit_count; i++) {
        const LexicalUnit *unit = &options->units->units[i];
        if (options->frame_index == VOCABULARY_ABSENT || options->frame_index == unit->frame_index) {
            g_autofree char *word = join_with_underscores(unit->lemma);
            vocabulary_add_word(words, word);
        }
    }
    return words;
}

Status frame_neighbourhoods_find(const NeighbourSearchOptions *options, GArray **neighbourhoods, size_t *vector_count,
                                 Error *err)
{
    g_autoptr(Vocabulary) words = collect_frame_words(options);
    g_autofree char *query = options->query ? join_with_underscores(options->query) : nullptr;
    uint32_t query_index = query ? vocabulary_add_word(words, query) : 0;
    if (vocabulary_get_size(words) == 0) /* the table of units is not empty, so one frame is selected */
        return INPUT_ERROR(err, "frame \"%s\" has no lexical units; specify another with --frame",
                           vocabulary_get_words(options->framenet->frames)[options->frame_index]);
    g_autoptr(WordVectors) vectors = nullptr;
    TRY(word_vectors_read(options->vectors_path, words, &vectors, err));
    if (query && !vectors->has_vector[query_index])
        return INPUT_ERROR(err, "%s: no vector for \"%s\"; specify another word with --word", options->vectors_path,
                           query);

    bool is_all_frames = options->frame_index == VOCABULARY_ABSENT;
    size_t frame_count = is_all_frames ? vocabulary_get_size(options->framenet->frames) : 1, dim = vectors->dim;
    g_autofree float *queries = floats_new(frame_count * dim);
    g_autofree float *batch = floats_new(BATCH_SIZE * dim);
    g_autofree float *cosines = floats_new(frame_count * BATCH_SIZE);
    g_autofree bool *has_exact_entry = g_new0(bool, vectors->word_count);
    g_autoptr(GPtrArray) batch_words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) result = g_array_new(false, false, sizeof(FrameNeighbourhood));
    g_array_set_clear_func(result, clear_neighbourhood);
    NeighbourSearch search = {.options = options,
                              .words = words,
                              .vectors = vectors,
                              .has_exact_entry = has_exact_entry,
                              .neighbourhoods = result,
                              .queries = matrix_wrap_array(queries, frame_count, dim),
                              .batch = matrix_wrap_array(batch, BATCH_SIZE, dim),
                              .cosines = matrix_wrap_array(cosines, frame_count, BATCH_SIZE),
                              .batch_words = batch_words};
    for (uint32_t i = 0; i < frame_count; i++) {
        FrameNeighbourhood neighbourhood =
            create_neighbourhood(&search, is_all_frames ? i : options->frame_index, matrix_get_row(search.queries, i));
        g_array_append_val(result, neighbourhood);
    }
    TRY(word_vectors_scan_file(options->vectors_path, on_vector, &search, err));
    if (batch_words->len > 0)
        flush_batch(&search);
    for (size_t i = 0; i < frame_count; i++)
        rank_words(&search, &g_array_index(result, FrameNeighbourhood, i));
    *vector_count = search.vector_count;
    *neighbourhoods = g_steal_pointer(&result);
    return STATUS_OK;
}

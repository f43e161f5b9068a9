#include "models/training/word_table.h"

#include <math.h>
#include <string.h>

#include "core/base/hash.h"
#include "data/vectors/word_vectors.h"
#include "math/kernels/blas.h"
#include "math/kernels/kernels.h"

/* The KIND of the job field words_id. */
constexpr char WORDS_KIND[] = "words";

/* For NO_VECTORS_LABEL. The standard deviation is about that of word2vec's vectors. */
constexpr size_t DEFAULT_RANDOM_DIM = 100;
constexpr float RANDOM_STANDARD_DEVIATION = 0.1f;

/* A vectors file, which is read once for each vocabulary, however many configurations use it. */
typedef struct LoadedVectors {
    WordVectors *vectors;
    const char *label; /* the name of its input record */
    uint64_t hash;     /* of the vocabulary and its vectors */
} LoadedVectors;

/* Returns the name of an array of the table `id` in the form that jobs read: "vectors" with padded rows, "known" or
   "keys". These arrays are not stored, and for prediction they include the new words. */
static const char *get_table_path(ContentId id, const char *name)
{
    return string_intern_printf("words/%s/%s", id.text, name);
}

static const Array *find_table_array(const ArrayMap *shared_data, ContentId id, const char *name)
{
    return array_map_find_array(shared_data, "%s", get_table_path(id, name));
}

static const Array *find_stored_array(const ArrayMap *shared_data, ContentId id, const char *name)
{
    return array_map_find_array(shared_data, "%s", shared_array_get_path(id, name));
}

/* Returns the hash of the vectors of the first `word_count` words. */
static uint64_t hash_vectors(const WordVectors *vectors, size_t word_count)
{
    uint64_t hash = hash_add_bytes(0, vectors->has_vector, word_count);
    return hash_add_bytes(hash, vectors->values, word_count * vectors->dim * sizeof(float));
}

/* Adds the table `id` for `vocabulary` to `shared_data`, and returns its zero-initialised vectors. */
static Matrix allocate_table(ArrayMap *shared_data, ContentId id, const Vocabulary *vocabulary, const uint8_t *is_known,
                             size_t dim)
{
    size_t word_count = vocabulary_get_size(vocabulary);
    array_map_put_array(shared_data, get_table_path(id, "known"), ARRAY_U8, word_count, 0, is_known);
    uint64_t *word_hashes = array_map_allocate_array(shared_data, get_table_path(id, "keys"), ARRAY_U64, word_count, 0);
    for (size_t i = 0; i < word_count; i++)
        word_hashes[i] = hash_add_string(0, vocabulary_get_words(vocabulary)[i]);
    Matrix table = matrix_new_padded(word_count, dim);
    array_map_take_ownership(shared_data, table.data, g_free);
    array_map_link_array(shared_data, get_table_path(id, "vectors"),
                         &(Array){.type = ARRAY_F32,
                                  .row_count = word_count,
                                  .column_count = table.stride,
                                  .byte_count = word_count * table.stride * sizeof(float),
                                  .data = table.data});
    return table;
}

/* Fills the rows of `table` from `first_word` on with `vectors`, projected by the PCA of `id` if there is one. */
static void fill_table_rows(const ArrayMap *shared_data, ContentId id, const WordVectors *vectors, Matrix table,
                            size_t first_word)
{
    const Array *mean = find_stored_array(shared_data, id, "pca_mean");
    const Array *axes = find_stored_array(shared_data, id, "pca_axes");
    size_t source_dim = vectors->dim;
    g_autofree float *centred = g_new(float, source_dim);
    for (size_t word = first_word; word < vectors->word_count; word++) {
        if (!vectors->has_vector[word])
            continue;
        float *row = matrix_get_row(table, word);
        memcpy(mean ? centred : row, vectors->values + word * source_dim, source_dim * sizeof(float));
        if (!mean)
            continue;
        kernels.add_scaled(centred, mean->data, -1, source_dim);
        for (size_t k = 0; k < table.column_count; k++)
            row[k] = kernels.dot(centred, (const float *)axes->data + k * source_dim, source_dim);
    }
}

static bool has_random_vectors(const JobSpec *spec)
{
    return strcmp(row_get_string(spec->fields, "vectors"), NO_VECTORS_LABEL) == 0;
}

/* ---- Training ---- */

static uint64_t hash_vocabulary(uint64_t hash, const Vocabulary *vocabulary)
{
    for (const char *const *word = vocabulary_get_words(vocabulary); *word; word++)
        hash = hash_add_string(hash, *word);
    return hash;
}

static void free_loaded_vectors(void *pointer)
{
    LoadedVectors *loaded = pointer;
    word_vectors_free(loaded->vectors);
    g_free(loaded);
}

static const InputRecord *find_vectors_by_hash(const GPtrArray *inputs, uint64_t hash)
{
    for (size_t i = 0; i < inputs->len; i++) {
        const InputRecord *input = inputs->pdata[i];
        if (input->key.kind == INPUT_VECTORS && content_id_to_hash(input->hash) == hash)
            return input;
    }
    return nullptr;
}

/* Records the vectors of the corpus's words as an input, and returns its label. A file that was only renamed keeps its
   previous label, so that its jobs remain one group in reports. */
static const char *record_vectors(InputContext *context, TokenisedCorpus corpus, const WordVectors *vectors,
                                  const char *label, const char *path)
{
    size_t corpus_word_count = 0;
    for (size_t i = 0; i < corpus.token_count; i++)
        corpus_word_count = MAX(corpus_word_count, corpus.tokens[i] + (size_t)1);
    uint64_t hash = hash_vectors(vectors, corpus_word_count);
    const InputRecord *identical = find_vectors_by_hash(context->stored_inputs, hash);
    if (!identical)
        identical = find_vectors_by_hash(context->inputs, hash);
    return input_context_record_input(context, INPUT_VECTORS, identical ? identical->key.name : label, hash, path)
        ->key.name;
}

/* Sets `*loaded` to the vectors file `label` for the vocabulary of `corpus`. context->cache owns the result. */
static Status load_vectors(InputContext *context, TokenisedCorpus corpus, const char *component_name, const char *label,
                           const LoadedVectors **loaded, Error *err)
{
    g_autofree char *cache_key = g_strdup_printf("vectors %s %p", label, (const void *)corpus.vocabulary);
    if ((*loaded = g_datalist_get_data(&context->cache, cache_key)))
        return STATUS_OK;
    const char *path;
    TRY(input_context_require_path(context, "vectors", label, component_name, &path, err));
    g_autoptr(WordVectors) vectors = nullptr;
    TRY(word_vectors_read(path, corpus.vocabulary, &vectors, err));
    g_autoptr(GString) coverage = g_string_new(nullptr);
    TRY(word_vectors_check_coverage(vectors, path, corpus.tokens, corpus.token_count, coverage, err));
    if (!strstr(context->summary->str, coverage->str)) /* two vocabularies can start with the same corpus */
        g_string_append(context->summary, coverage->str);

    LoadedVectors *entry = g_new(LoadedVectors, 1);
    entry->label = record_vectors(context, corpus, vectors, label, path);
    entry->hash = hash_vocabulary(hash_vectors(vectors, vectors->word_count), corpus.vocabulary);
    entry->vectors = g_steal_pointer(&vectors);
    g_datalist_set_data_full(&context->cache, cache_key, entry, free_loaded_vectors);
    *loaded = entry;
    return STATUS_OK;
}

/* Stores the mean and the first `dim` principal axes of the known `vectors`. */
static Status store_pca(ArrayMap *shared_data, ContentId id, const WordVectors *vectors, size_t dim, Error *err)
{
    size_t source_dim = vectors->dim, known_count = 0;
    g_autofree float *known_vectors = floats_new_uninitialised(vectors->word_count * source_dim);
    for (size_t word = 0; word < vectors->word_count; word++)
        if (vectors->has_vector[word])
            memcpy(known_vectors + known_count++ * source_dim, vectors->values + word * source_dim,
                   source_dim * sizeof(float));
    float *mean =
        array_map_allocate_array(shared_data, shared_array_get_path(id, "pca_mean"), ARRAY_F32, source_dim, 0);
    float *axes =
        array_map_allocate_array(shared_data, shared_array_get_path(id, "pca_axes"), ARRAY_F32, dim, source_dim);
    if (!matrix_compute_principal_axes(matrix_wrap_array(known_vectors, known_count, source_dim), mean,
                                       matrix_wrap_array(axes, dim, source_dim)))
        return RUNTIME_ERROR(err, "the PCA of the word vectors did not converge; remove word_dim");
    return STATUS_OK;
}

/* Returns the standard deviation of the elements of the known rows of `table`, whose other rows are zero. */
static float compute_standard_deviation(Matrix table, const uint8_t *is_known)
{
    double element_count = 0, sum = 0, sum_of_squares = 0;
    for (size_t word = 0; word < table.row_count; word++) {
        element_count += is_known[word] ? (double)table.column_count : 0;
        const float *row = matrix_get_row(table, word);
        for (size_t k = 0; k < table.column_count; k++) {
            sum += row[k];
            sum_of_squares += (double)row[k] * row[k];
        }
    }
    double mean = sum / element_count;
    return (float)sqrt(MAX(sum_of_squares / element_count - mean * mean, 0));
}

/* Adds the arrays of `table` that the results file stores. */
static void store_table(ArrayMap *shared_data, ContentId id, Matrix table, const Vocabulary *vocabulary,
                        float standard_deviation)
{
    float *values = array_map_allocate_array(shared_data, shared_array_get_path(id, "vectors"), ARRAY_F32,
                                             table.row_count, table.column_count);
    matrix_copy_values(matrix_wrap_array(values, table.row_count, table.column_count), table);
    array_map_put_strings(shared_data, shared_array_get_path(id, "vocabulary"), vocabulary_get_words(vocabulary),
                          table.row_count);
    array_map_put_array(shared_data, shared_array_get_path(id, "spread"), ARRAY_F32, 1, 0, &standard_deviation);
    array_map_link_array(shared_data, shared_array_get_path(id, "known"), find_table_array(shared_data, id, "known"));
    array_map_link_array(shared_data, shared_array_get_path(id, "keys"), find_table_array(shared_data, id, "keys"));
}

/* Adds a table in which no word is known. */
static Matrix allocate_random_table(ArrayMap *shared_data, ContentId id, const Vocabulary *vocabulary, size_t dim)
{
    g_autofree uint8_t *is_known = g_new0(uint8_t, vocabulary_get_size(vocabulary));
    return allocate_table(shared_data, id, vocabulary, is_known, dim);
}

static void prepare_random_table(InputContext *context, const Vocabulary *vocabulary, JobSpec *spec)
{
    uint64_t dim = (uint64_t)row_get_integer(spec->fields, "word_dim");
    if (!dim)
        dim = DEFAULT_RANDOM_DIM;
    ContentId id = content_id_from_hash(hash_vocabulary(dim, vocabulary));
    row_set_integer(spec->fields, "word_dim", (int64_t)dim);
    job_spec_set_input_id(spec, WORDS_KIND, id);
    ArrayMap *shared_data = context->shared_data;
    if (!find_table_array(shared_data, id, "vectors"))
        store_table(shared_data, id, allocate_random_table(shared_data, id, vocabulary, dim), vocabulary,
                    RANDOM_STANDARD_DEVIATION);
}

Status word_table_prepare(InputContext *context, TokenisedCorpus corpus, const char *component_name, JobSpec *spec,
                          Error *err)
{
    if (has_random_vectors(spec)) {
        prepare_random_table(context, corpus.vocabulary, spec);
        return STATUS_OK;
    }
    const char *label = row_get_string(spec->fields, "vectors");
    if (!*label)
        return INPUT_ERROR(
            err,
            "%s: the model \"%s\" requires \"vectors\"; add a file under data:, or \"vectors: none\" for random ones",
            input_context_get_setting_location(context, "vectors"), component_name);
    const LoadedVectors *loaded;
    TRY(load_vectors(context, corpus, component_name, label, &loaded, err));
    const WordVectors *vectors = loaded->vectors;
    uint64_t dim = (uint64_t)row_get_integer(spec->fields, "word_dim");
    if (dim > vectors->dim)
        return INPUT_ERROR(err, "%s: word_dim is %zu, but %s has only %zu dimensions; reduce or remove word_dim",
                           input_context_get_setting_location(context, "word_dim"), (size_t)dim, label, vectors->dim);
    if (!dim)
        dim = vectors->dim;
    ContentId id = content_id_from_hash(hash_add_bytes(loaded->hash, &dim, sizeof dim));
    row_set_string(spec->fields, "vectors", loaded->label);
    row_set_integer(spec->fields, "word_dim", (int64_t)dim);
    job_spec_set_input_id(spec, WORDS_KIND, id);

    ArrayMap *shared_data = context->shared_data;
    if (find_table_array(shared_data, id, "vectors"))
        return STATUS_OK;
    if (dim < vectors->dim)
        TRY(store_pca(shared_data, id, vectors, dim, err));
    Matrix table = allocate_table(shared_data, id, corpus.vocabulary, vectors->has_vector, dim);
    fill_table_rows(shared_data, id, vectors, table, 0);
    store_table(shared_data, id, table, corpus.vocabulary, compute_standard_deviation(table, vectors->has_vector));
    array_map_put_array(shared_data, shared_array_get_path(id, "source_hash"), ARRAY_U64, 1, 0,
                        &(uint64_t){hash_vectors(vectors, vectors->word_count)});
    return STATUS_OK;
}

/* ---- Prediction ---- */

bool word_table_is_restored(const InputContext *context, const JobSpec *spec)
{
    ContentId id = job_spec_get_input_id(spec, WORDS_KIND);
    /* The table may have been validated for another job, whose word_dim can differ only in a corrupt file. */
    return find_table_array(context->shared_data, id, "vectors") &&
           find_stored_array(context->shared_data, id, "vectors")->column_count ==
               (size_t)row_get_integer(spec->fields, "word_dim");
}

Status word_table_load_vocabulary(InputContext *context, const JobSpec *spec, Vocabulary **vocabulary, Error *err)
{
    return input_context_load_vocabulary(context, job_spec_get_input_id(spec, WORDS_KIND), "vocabulary", vocabulary,
                                         err);
}

/* Reads the vectors file of `spec` for `vocabulary`, whose first `stored_count` words are those of the training run.
   Rejects a file that has moved or changed, and a stored PCA that does not project it to `dim` dimensions. */
static Status reload_vectors(InputContext *context, const Vocabulary *vocabulary, const JobSpec *spec,
                             size_t stored_count, size_t dim, WordVectors **vectors, Error *err)
{
    ContentId id = job_spec_get_input_id(spec, WORDS_KIND);
    const char *path =
        data_options_get_value(context->data_options, "vectors", row_get_string(spec->fields, "vectors"));
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return INPUT_ERROR(err,
                           "%s: the word vectors of the training run have moved, and new words such as \"%s\" require "
                           "them; specify the file with --vectors",
                           path, vocabulary_get_words(vocabulary)[stored_count]);
    TRY(word_vectors_read(path, vocabulary, vectors, err));
    const Array *source_hash;
    TRY(input_context_require_shared_array(context, id, "source_hash", ARRAY_U64, 1, 0, &source_hash, err));
    size_t source_dim = (*vectors)->dim;
    if (hash_vectors(*vectors, stored_count) != *(const uint64_t *)source_hash->data)
        return INPUT_ERROR(err,
                           "%s: the word vectors have changed since the model was trained; specify the original file "
                           "with --vectors",
                           path);
    if (source_dim == dim && !find_stored_array(context->shared_data, id, "pca_mean"))
        return STATUS_OK;
    TRY(input_context_require_shared_array(context, id, "pca_mean", ARRAY_F32, source_dim, 0, nullptr, err));
    return input_context_require_shared_array(context, id, "pca_axes", ARRAY_F32, dim, source_dim, nullptr, err);
}

Status word_table_restore(InputContext *context, const Vocabulary *vocabulary, const JobSpec *spec, Error *err)
{
    ContentId id = job_spec_get_input_id(spec, WORDS_KIND);
    size_t dim = (size_t)row_get_integer(spec->fields, "word_dim");
    const Array *stored_words, *stored_vectors, *is_known;
    TRY(input_context_require_shared_array(context, id, "vocabulary", ARRAY_STRING, ANY_EXTENT, 0, &stored_words, err));
    size_t stored_count = stored_words->row_count;
    TRY(input_context_require_shared_array(context, id, "vectors", ARRAY_F32, stored_count, dim, &stored_vectors, err));
    TRY(input_context_require_shared_array(context, id, "known", ARRAY_U8, stored_count, 0, &is_known, err));
    TRY(input_context_require_shared_array(context, id, "spread", ARRAY_F32, 1, 0, nullptr, err));
    if (!dim || stored_count > vocabulary_get_size(vocabulary))
        return INPUT_ERROR(err,
                           "%s: /%s does not match the job's word_dim or vocabulary; use the file that the run wrote",
                           context->results_path, stored_vectors->name);
    if (word_table_is_restored(context, spec))
        return STATUS_OK;
    if (has_random_vectors(spec)) {
        allocate_random_table(context->shared_data, id, vocabulary, dim);
        return STATUS_OK;
    }

    g_autoptr(WordVectors) vectors = nullptr;
    if (vocabulary_get_size(vocabulary) > stored_count)
        TRY(reload_vectors(context, vocabulary, spec, stored_count, dim, &vectors, err));
    Matrix table =
        allocate_table(context->shared_data, id, vocabulary, vectors ? vectors->has_vector : is_known->data, dim);
    matrix_copy_values(matrix_slice_rows(table, 0, stored_count),
                       matrix_wrap_array(stored_vectors->data, stored_count, dim));
    if (vectors)
        fill_table_rows(context->shared_data, id, vectors, table, stored_count);
    return STATUS_OK;
}

InitialEmbeddings word_table_get_embeddings(const Job *job)
{
    ContentId id = job_spec_get_input_id(job->spec, WORDS_KIND);
    const Array *table = find_table_array(job->shared_data, id, "vectors");
    return (InitialEmbeddings){.vectors = {.data = (float *)table->data,
                                           .row_count = table->row_count,
                                           .column_count = job_get_size_setting(job, "word_dim"),
                                           .stride = table->column_count},
                               .is_known = find_table_array(job->shared_data, id, "known")->data,
                               .word_hashes = find_table_array(job->shared_data, id, "keys")->data,
                               .standard_deviation =
                                   *(const float *)job_get_shared_array(job, WORDS_KIND, "spread")->data};
}

void word_table_store_segmentation(InputContext *context, ContentId id, Segmentation segmentation)
{
    if (!find_stored_array(context->shared_data, id, "segmentation"))
        array_map_put_array(context->shared_data, shared_array_get_path(id, "segmentation"), ARRAY_U8, 1, 0,
                            &segmentation);
}

Status word_table_load_segmentation(InputContext *context, ContentId id, Segmentation *segmentation, Error *err)
{
    if (!find_stored_array(context->shared_data, id, "segmentation"))
        return STATUS_OK;
    const Array *array;
    TRY(input_context_require_shared_array(context, id, "segmentation", ARRAY_U8, 1, 0, &array, err));
    *segmentation = *(const Segmentation *)array->data;
    return STATUS_OK;
}

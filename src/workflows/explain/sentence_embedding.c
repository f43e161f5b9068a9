#include "workflows/explain/sentence_embedding.h"

#include "core/io/quoting.h"
#include "core/io/text_file.h"
#include "core/io/utf8.h"
#include "math/kernels/blas.h"
#include "math/kernels/kernels.h"
#include "models/japanese/model/feature_extractor.h"
#include "workflows/inference/ensemble.h"
#include "workflows/inference/loaded_model.h"

constexpr size_t PRINCIPAL_COMPONENT_COUNT = 2;

/* A stored job analyses pairs, so each sentence becomes both arguments of one. The caller frees `*corpus`. */
static Status read_sentences(const char *path, Corpus **corpus, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    g_autoptr(Corpus) result = corpus_new(text_file_get_name(file));
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
    for (;;) {
        char *line;
        TRY(text_file_read_line(file, &line, err));
        if (!line)
            break;
        const char *sentence = g_string_chunk_insert(result->strings, utf8_trim(line));
        Pair pair = {.text = {sentence, sentence}, .file = result->path, .line = text_file_get_line_number(file)};
        if (*sentence)
            g_array_append_val(pairs, pair);
    }
    if (pairs->len < 2)
        return INPUT_ERROR(err, "%s: PCA requires at least 2 sentences, but the file has %u; write one on each line",
                           result->path, pairs->len);
    result->pairs = g_array_steal(pairs, &result->pair_count);
    *corpus = g_steal_pointer(&result);
    return STATUS_OK;
}

/* Projects `vectors` onto their principal axes, and sets the fraction of the variance along each.
   points: (vectors.row_count, PRINCIPAL_COMPONENT_COUNT)   variance_fractions: zero on entry */
static Status project_vectors(Matrix vectors, Matrix points,
                              double variance_fractions[static PRINCIPAL_COMPONENT_COUNT], Error *err)
{
    size_t dim = vectors.column_count;
    g_autofree float *mean = g_new(float, dim);
    g_autofree float *centred = g_new(float, dim);
    g_autofree float *axes = g_new0(float, (PRINCIPAL_COMPONENT_COUNT * dim));
    if (!matrix_compute_principal_axes(vectors, mean,
                                       matrix_wrap_array(axes, MIN(PRINCIPAL_COMPONENT_COUNT, dim), dim)))
        return RUNTIME_ERROR(err, "the PCA of the sentence vectors did not converge; try other sentences");
    double total_variance = 0;
    for (size_t i = 0; i < vectors.row_count; i++) {
        for (size_t k = 0; k < dim; k++)
            centred[k] = matrix_get_row(vectors, i)[k] - mean[k];
        total_variance += kernels.dot(centred, centred, dim);
        for (size_t k = 0; k < PRINCIPAL_COMPONENT_COUNT; k++) {
            float coordinate = kernels.dot(centred, axes + k * dim, dim);
            matrix_get_row(points, i)[k] = coordinate;
            variance_fractions[k] += coordinate * coordinate;
        }
    }
    for (size_t k = 0; k < PRINCIPAL_COMPONENT_COUNT && total_variance > 0; k++)
        variance_fractions[k] /= total_variance;
    return STATUS_OK;
}

static void add_number_field(GPtrArray *fields, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ptr_array_add(fields, g_strdup(g_ascii_formatd(digits, sizeof digits, "%.7g", number)));
}

/* Writes a row for each sentence of `corpus`, ending with the first `element_count` elements of its vector. */
static Status write_method_rows(const Corpus *corpus, const char *method, Matrix vectors, size_t element_count,
                                FILE *out, Error *err)
{
    g_autofree float *coordinates = g_new(float, (vectors.row_count * PRINCIPAL_COMPONENT_COUNT));
    Matrix points = matrix_wrap_array(coordinates, vectors.row_count, PRINCIPAL_COMPONENT_COUNT);
    double variance_fractions[PRINCIPAL_COMPONENT_COUNT] = {};
    TRY(project_vectors(vectors, points, variance_fractions, err));
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < vectors.row_count; i++) {
        g_ptr_array_set_size(fields, 0);
        g_ptr_array_add(fields, g_strdup(corpus->pairs[i].text[0]));
        g_ptr_array_add(fields, g_strdup(method));
        for (size_t k = 0; k < PRINCIPAL_COMPONENT_COUNT; k++)
            add_number_field(fields, matrix_get_row(points, i)[k]);
        for (size_t k = 0; k < PRINCIPAL_COMPONENT_COUNT; k++)
            add_number_field(fields, variance_fractions[k]);
        for (size_t k = 0; k < element_count; k++)
            add_number_field(fields, matrix_get_row(vectors, i)[k]);
        quoting_write_tsv_row(out, (const char *const *)fields->pdata, fields->len);
    }
    return STATUS_OK;
}

static Status write_embeddings(const Job *job, const Corpus *corpus, bool includes_vectors, FILE *out, Error *err)
{
    size_t dim = job_get_size_setting(job, "word_dim"), sentence_count = corpus->pair_count;
    size_t element_count = includes_vectors ? dim : 0;
    g_autofree float *centroids = g_new(float, (sentence_count * dim));
    g_autofree float *root_vectors = g_new(float, (sentence_count * dim));
    g_autoptr(FeatureExtractor) extractor = feature_extractor_new(job);
    for (size_t i = 0; i < sentence_count; i++)
        feature_extractor_embed_first_argument(extractor, i, centroids + i * dim, root_vectors + i * dim);
    fputs("sentence\tmethod\tpc1\tpc2\tshare1\tshare2", out);
    for (size_t k = 0; k < element_count; k++)
        fprintf(out, "\tv%zu", k + 1);
    putc('\n', out);
    TRY(write_method_rows(corpus, "centroid", matrix_wrap_array(centroids, sentence_count, dim), element_count, out,
                          err));
    return write_method_rows(corpus, "rae", matrix_wrap_array(root_vectors, sentence_count, dim), element_count, out,
                             err);
}

Status sentence_embedding_write_table(const EmbeddingOptions *options, const ModelRegistry *registry, FILE *out,
                                      Error *err)
{
    g_autoptr(ModelLoader) loader = nullptr;
    TRY(model_loader_open(options->results_path, registry, options->choice, true, &loader, err));
    g_autoptr(GPtrArray) ensembles = nullptr;
    TRY(ensembles_select(loader, options->choice, "rae", &ensembles, err));
    const Ensemble *ensemble = ensembles->pdata[0];
    if (ensemble->jobs->len > 1)
        return INPUT_ERROR(
            err, "%u jobs are selected, but the vectors of different autoencoders cannot be averaged; select one job",
            ensemble->jobs->len);
    log_notice("%s", ensemble_format_description(ensemble));

    g_autoptr(Corpus) corpus = nullptr;
    TRY(read_sentences(options->sentences_path, &corpus, err));
    g_autoptr(InputContext) context = model_loader_create_context(loader, corpus);
    g_autoptr(LoadedModel) model = nullptr;
    TRY(loaded_model_load(loader, context, ensemble->jobs->pdata[0], &model, err));
    return write_embeddings(model->job, corpus, options->includes_vectors, out, err);
}

#include "models/japanese/model/feature_extractor.h"

#include <string.h>

#include "models/japanese/model/analysed_corpus.h"
#include "models/japanese/model/autoencoder_artifact.h"
#include "models/japanese/rae/encoded_argument.h"
#include "models/japanese/rae/unit_embeddings.h"

/* The number of words that `cut` uses on each side of the boundary between the arguments. */
constexpr size_t BOUNDARY_WORD_COUNT = 2;

/* Arrays of two are indexed by argument. */
struct FeatureExtractor {
    const Job *job;
    PackedTrees arguments;
    size_t corpus_word_count;
    Matrix embeddings;            /* empty if the model uses no word vectors */
    EncodedArgument *encoded[2];  /* nullptr if the model has no `rae` */
    TreeSpan spans[2];            /* of the current pair; empty for a removed argument, whose features stay 0 */
    GArray *group_sparse_indices; /* uint32_t: of the current FeatureGroup, relative to its start; may repeat */
};

/* Sets the feature of `word_id` in the group's one-hot block `block_index`, unless the word is not in the training
   corpus. */
static void set_word_feature(FeatureExtractor *extractor, size_t block_index, uint32_t word_id)
{
    uint32_t feature_index = (uint32_t)(block_index * extractor->corpus_word_count + word_id);
    if (word_id < extractor->corpus_word_count)
        g_array_append_val(extractor->group_sparse_indices, feature_index);
}

static void extract_bow(FeatureExtractor *extractor, float *)
{
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < extractor->spans[side].word_count; i++)
            set_word_feature(extractor, side, extractor->spans[side].word_ids[i]);
}

static void extract_boundary_words(FeatureExtractor *extractor, float *)
{
    const TreeSpan *arg1 = &extractor->spans[0], *arg2 = &extractor->spans[1];
    for (size_t i = 0; i < BOUNDARY_WORD_COUNT; i++) {
        if (i < arg1->word_count)
            set_word_feature(extractor, i, arg1->word_ids[arg1->word_count - 1 - i]);
        if (i < arg2->word_count)
            set_word_feature(extractor, BOUNDARY_WORD_COUNT + i, arg2->word_ids[i]);
    }
}

static void extract_centroids(FeatureExtractor *extractor, float *dense)
{
    size_t dim = extractor->embeddings.column_count;
    for (size_t side = 0; side < 2; side++)
        if (extractor->spans[side].word_count)
            unit_embeddings_compute_centroid(extractor->embeddings, extractor->spans[side], dense + side * dim);
}

static void encode_argument(EncodedArgument *argument, TreeSpan span, float *root_vector)
{
    encoded_argument_set_span(argument, span);
    memcpy(root_vector, argument->root_vector, argument->encoder->embeddings.column_count * sizeof(float));
}

static void extract_root_vectors(FeatureExtractor *extractor, float *dense)
{
    size_t dim = extractor->embeddings.column_count;
    for (size_t side = 0; side < 2; side++)
        if (extractor->spans[side].word_count)
            encode_argument(extractor->encoded[side], extractor->spans[side], dense + side * dim);
}

static bool has_both_arguments(const FeatureExtractor *extractor)
{
    return extractor->spans[0].word_count && extractor->spans[1].word_count;
}

static void extract_pooled_cosines(FeatureExtractor *extractor, float *dense)
{
    if (has_both_arguments(extractor))
        encoded_argument_pool_cosines(extractor->encoded[0]->vectors, extractor->encoded[1]->vectors,
                                      extractor->embeddings.column_count, dense);
}

static void extract_mean_difference(FeatureExtractor *extractor, float *dense)
{
    if (has_both_arguments(extractor))
        encoded_argument_compute_mean_difference(extractor->encoded[0], extractor->encoded[1], dense);
}

/* The features of one component. */
typedef struct FeatureGroup {
    const char *component_name;
    /* Writes the dense features of the current pair to `dense`, and sets the sparse ones with set_word_feature. */
    void (*extract)(FeatureExtractor *extractor, float *dense);
    size_t vector_count, scalar_count; /* dense; each vector has word_dim features */
    size_t word_block_count;           /* sparse; each block has one feature for each corpus word */
} FeatureGroup;

/* Stored weights depend on this order. `rae` encodes the arguments, so it must precede `pool` and `diff`. */
static const FeatureGroup FEATURE_GROUPS[] = {
    {"bow", extract_bow, .word_block_count = 2},
    {"cut", extract_boundary_words, .word_block_count = 2 * BOUNDARY_WORD_COUNT},
    {"centroid", extract_centroids, .vector_count = 2},
    {"rae", extract_root_vectors, .vector_count = 2},
    {"pool", extract_pooled_cosines, .scalar_count = POOLED_GRID_SIZE * POOLED_GRID_SIZE},
    {"diff", extract_mean_difference, .vector_count = 1},
};

static bool has_embeddings(const Model *model)
{
    return model_has_component(model, "centroid") || model_has_component(model, "rae");
}

static void add_group_widths(FeatureWidths *widths, const FeatureGroup *group, size_t dim, size_t corpus_word_count)
{
    widths->dense_count += group->vector_count * dim + group->scalar_count;
    widths->sparse_count += group->word_block_count * corpus_word_count;
}

FeatureWidths feature_extractor_get_widths(const Job *job)
{
    size_t dim = has_embeddings(job->model) ? word_table_get_embeddings(job).vectors.column_count : 0;
    FeatureWidths widths = {};
    for (const FeatureGroup *group = FEATURE_GROUPS; group < FEATURE_GROUPS + G_N_ELEMENTS(FEATURE_GROUPS); group++)
        if (model_has_component(job->model, group->component_name))
            add_group_widths(&widths, group, dim, analysed_corpus_get_word_count(job));
    return widths;
}

FeatureExtractor *feature_extractor_new(const Job *job)
{
    FeatureExtractor *extractor = g_new(FeatureExtractor, 1);
    *extractor = (FeatureExtractor){.job = job,
                                    .arguments = analysed_corpus_get_arguments(job),
                                    .corpus_word_count = analysed_corpus_get_word_count(job),
                                    .group_sparse_indices = g_array_new(false, false, sizeof(uint32_t))};
    if (has_embeddings(job->model)) {
        InitialEmbeddings initial_embeddings = word_table_get_embeddings(job);
        extractor->embeddings = unit_embeddings_new(&initial_embeddings, (uint64_t)job->spec->seed);
    }
    for (size_t side = 0; side < 2 && model_has_component(job->model, "rae"); side++)
        extractor->encoded[side] =
            encoded_argument_new(extractor->embeddings, autoencoder_artifact_get_encoder_weights(job));
    return extractor;
}

void feature_extractor_free(FeatureExtractor *extractor)
{
    if (!extractor)
        return;
    encoded_argument_free(extractor->encoded[0]);
    encoded_argument_free(extractor->encoded[1]);
    g_free(extractor->embeddings.data);
    g_array_unref(extractor->group_sparse_indices);
    g_free(extractor);
}

static int compare_by_feature_index(const void *a, const void *b)
{
    uint32_t index_a = *(const uint32_t *)a, index_b = *(const uint32_t *)b;
    return (index_a > index_b) - (index_a < index_b);
}

/* Appends the distinct elements of `source`, sorted and increased by `offset`, to `destination`. Empties `source`. */
static void move_sparse_indices(GArray *source, GArray *destination, size_t offset)
{
    g_array_sort(source, compare_by_feature_index);
    const uint32_t *indices = (const uint32_t *)source->data;
    for (size_t i = 0; i < source->len; i++) {
        uint32_t feature_index = (uint32_t)offset + indices[i];
        if (i == 0 || indices[i] != indices[i - 1])
            g_array_append_val(destination, feature_index);
    }
    g_array_set_size(source, 0);
}

static void extract_pair(FeatureExtractor *extractor, size_t pair_index, FeatureMatrix *features, size_t row_index)
{
    for (size_t side = 0; side < 2; side++)
        extractor->spans[side] = extractor->job->ablation.is_argument_removed[side]
                                     ? (TreeSpan){}
                                     : packed_trees_get_span(extractor->arguments, 2 * pair_index + side);
    FeatureWidths offsets = {};
    for (const FeatureGroup *group = FEATURE_GROUPS; group < FEATURE_GROUPS + G_N_ELEMENTS(FEATURE_GROUPS); group++) {
        if (!model_has_component(extractor->job->model, group->component_name))
            continue;
        group->extract(extractor, matrix_get_row(features->dense, row_index) + offsets.dense_count);
        move_sparse_indices(extractor->group_sparse_indices, features->sparse_indices, offsets.sparse_count);
        add_group_widths(&offsets, group, extractor->embeddings.column_count, extractor->corpus_word_count);
    }
    size_t sparse_end = features->sparse_indices->len;
    g_array_append_val(features->sparse_ends, sparse_end);
}

FeatureMatrix *feature_extractor_extract(FeatureExtractor *extractor, const Subset *subset)
{
    FeatureWidths widths = feature_extractor_get_widths(extractor->job);
    FeatureMatrix *features = feature_matrix_new(subset->pair_count, widths.dense_count, widths.sparse_count);
    for (size_t i = 0; i < subset->pair_count; i++)
        extract_pair(extractor, subset->pair_indices[i], features, i);
    return features;
}

void feature_extractor_embed_first_argument(FeatureExtractor *extractor, size_t pair_index, float *centroid,
                                            float *root_vector)
{
    TreeSpan span = packed_trees_get_span(extractor->arguments, 2 * pair_index);
    unit_embeddings_compute_centroid(extractor->embeddings, span, centroid);
    encode_argument(extractor->encoded[0], span, root_vector);
}

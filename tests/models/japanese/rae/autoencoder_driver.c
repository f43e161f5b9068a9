/* autoencoder_driver TREES VECTORS SEED: trains the autoencoder with the default settings, and prints the sentence
   count, the loss of each epoch and the CPU time as one line of JSON. analysis/bench/japanese.py runs it. */
#include <stdlib.h>
#include <time.h>

#include "core/base/hash.h"
#include "data/vectors/word_vectors.h"
#include "math/kernels/kernels.h"
#include "models/japanese/rae/autoencoder.h"
#include "models/japanese/rae/unit_embeddings.h"
#include "models/japanese/syntax/tree_file.h"

constexpr size_t EPOCH_COUNT = 3;

static Status add_tree(void *builder, const DependencyTree *tree, Error *)
{
    packed_trees_builder_add_tree(builder, tree);
    packed_trees_builder_end_span(builder);
    return STATUS_OK;
}

static Status train_and_print(const char *trees_path, const char *vectors_path, uint64_t seed, Error *err)
{
    g_autoptr(Vocabulary) vocabulary = vocabulary_new();
    g_autoptr(PackedTreesBuilder) builder = packed_trees_builder_new(vocabulary);
    TRY(tree_file_read(trees_path, add_tree, builder, &(TreeCounts){}, err));
    PackedTrees trees = packed_trees_builder_get_trees(builder);
    g_autofree TreeSpan *sentences = g_new(TreeSpan, trees.span_count);
    size_t sentence_count = 0;
    for (size_t i = 0; i < trees.span_count; i++)
        if (autoencoder_is_trainable_sentence(packed_trees_get_span(trees, i)))
            sentences[sentence_count++] = packed_trees_get_span(trees, i);

    g_autoptr(WordVectors) vectors = nullptr;
    TRY(word_vectors_read(vectors_path, vocabulary, &vectors, err));
    g_autofree uint64_t *word_hashes = g_new(uint64_t, vectors->word_count);
    for (size_t i = 0; i < vectors->word_count; i++)
        word_hashes[i] = hash_add_string(0, vocabulary_get_words(vocabulary)[i]);
    InitialEmbeddings initial_embeddings = {.vectors =
                                                matrix_wrap_array(vectors->values, vectors->word_count, vectors->dim),
                                            .is_known = vectors->has_vector,
                                            .word_hashes = word_hashes,
                                            .standard_deviation = 1};
    Matrix embeddings = unit_embeddings_new(&initial_embeddings, seed);
    g_autofree float *embeddings_data = embeddings.data;

    g_autoptr(Autoencoder) autoencoder = autoencoder_new(embeddings, seed);
    AutoencoderSchedule schedule = {.epoch_count = EPOCH_COUNT, .batch_size = 64, .learning_rate = 0.001, .seed = seed};
    double losses[EPOCH_COUNT];
    clock_t start_time = clock();
    autoencoder_train(autoencoder, sentences, sentence_count, schedule, losses);
    double cpu_seconds = (double)(clock() - start_time) / CLOCKS_PER_SEC;
    printf("{\"sentences\": %zu, \"losses\": [%g, %g, %g], \"seconds\": %g, \"kernels\": \"%s\"}\n", sentence_count,
           losses[0], losses[1], losses[2], cpu_seconds, kernels.name);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    kernels_init();
    cpu_flush_denormals();
    Error err = {"usage: autoencoder_driver TREES VECTORS SEED"};
    Status status =
        argc == 4 ? train_and_print(argv[1], argv[2], strtoull(argv[3], nullptr, 10), &err) : STATUS_BAD_INPUT;
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", err.message);
    return (int)status;
}

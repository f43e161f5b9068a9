#include "models/japanese/model/autoencoder_artifact.h"

#include <math.h>

#include "models/japanese/model/analysed_corpus.h"
#include "models/japanese/rae/autoencoder.h"
#include "models/japanese/rae/unit_embeddings.h"

static void add_trainable_sentences(GArray *sentences, TreeSpan span)
{
    while (span.word_count) {
        TreeSpan sentence = tree_span_pop_sentence(&span);
        if (autoencoder_is_trainable_sentence(sentence))
            g_array_append_val(sentences, sentence);
    }
}

/* Returns the unlabelled sentences (TreeSpan), or those of the training pairs if there are none. Under cross-validation
   the unlabelled text excludes every dialogue that has a pair, so the fold's training pairs are added to it. */
static GArray *list_training_sentences(const Job *job)
{
    GArray *sentences = g_array_new(false, false, sizeof(TreeSpan));
    PackedTrees unlabelled = analysed_corpus_get_unlabelled(job), arguments = analysed_corpus_get_arguments(job);
    for (size_t i = 0; i < unlabelled.span_count; i++)
        add_trainable_sentences(sentences, packed_trees_get_span(unlabelled, i));
    bool uses_training_pairs = !unlabelled.span_count || job->spec->fold_count;
    for (size_t i = 0; uses_training_pairs && i < arguments.span_count; i++)
        if (job->pair_splits[i / 2] == SPLIT_TRAIN && !job->ablation.is_argument_removed[i % 2])
            add_trainable_sentences(sentences, packed_trees_get_span(arguments, i));
    return sentences;
}

static void store_weights(ArrayMap *arrays, const char *name, Matrix weights)
{
    array_map_put_array(arrays, name, ARRAY_F32, weights.row_count, weights.column_count, weights.data);
}

static Status train_autoencoder(const Job *job, ArrayMap *arrays, Error *err)
{
    g_autoptr(GArray) sentences = list_training_sentences(job);
    if (!sentences->len)
        return INPUT_ERROR(err,
                           "cannot train the autoencoder: no sentence has 2 to %zu words; set \"unlabelled\" to more "
                           "text",
                           MAX_AUTOENCODER_SENTENCE_WORDS);
    AutoencoderSchedule schedule = {.epoch_count = job_get_size_setting(job, "rae_epochs"),
                                    .batch_size = job_get_size_setting(job, "rae_batch"),
                                    .learning_rate = job_get_double_setting(job, "rae_rate"),
                                    .seed = (uint64_t)job->spec->seed};
    InitialEmbeddings initial_embeddings = word_table_get_embeddings(job);
    Matrix embeddings = unit_embeddings_new(&initial_embeddings, schedule.seed);
    g_autofree float *embeddings_data = embeddings.data;
    g_autoptr(Autoencoder) autoencoder = autoencoder_new(embeddings, schedule.seed);
    double *epoch_losses = array_map_allocate_array(arrays, "loss", ARRAY_F64, schedule.epoch_count, 0);
    autoencoder_train(autoencoder, (TreeSpan *)sentences->data, sentences->len, schedule, epoch_losses);
    if (schedule.epoch_count && !isfinite(epoch_losses[schedule.epoch_count - 1]))
        return RUNTIME_ERROR(err, "the autoencoder's loss is not finite; reduce rae_rate, which is %g",
                             schedule.learning_rate);
    store_weights(arrays, "encoder", autoencoder->encoder_weights);
    store_weights(arrays, "decoder", autoencoder->decoder_weights);
    return STATUS_OK;
}

/* Prediction reads only the encoder. */
static Status validate_autoencoder(const Job *job, ArrayMap *arrays, Error *err)
{
    size_t dim = word_table_get_embeddings(job).vectors.column_count;
    return array_map_require_array(arrays, "encoder", ARRAY_F32, 2 * dim + 1, dim, nullptr, err);
}

const SharedArtifact AUTOENCODER_ARTIFACT = {
    .name = "autoencoder",
    .revision = 1,
    .key_fields = STRING_LIST("text_id", "words_id", "word_dim", "seed", "rae_epochs", "rae_batch", "rae_rate",
                              "pairs_id", "folds", "fold", "fold_seed", "arguments", "train_fraction"),
    .train = train_autoencoder,
    .validate = validate_autoencoder,
};

Matrix autoencoder_artifact_get_encoder_weights(const Job *job)
{
    const Array *weights = job_get_shared_array(job, AUTOENCODER_ARTIFACT.name, "encoder");
    return matrix_wrap_array(weights->data, weights->row_count, weights->column_count);
}

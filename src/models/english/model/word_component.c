/* The model component `word`. */
#include "data/corpus/segmentation.h"
#include "models/english/model/word_encoder.h"
#include "models/training/network_learner.h"
#include "models/training/word_table.h"

/* The prefix of the token lists in the shared data, and the key of their Vocabulary in InputContext.cache. */
constexpr char TOKEN_LISTS[] = "tokens";

typedef struct WordIndexer {
    Vocabulary *vocabulary;
    Segmentation segmentation;
    Ablation ablation;
} WordIndexer;

/* The encoder requires two arguments, so a removed one is replaced by the other. */
static void append_word_indices(void *user_data, const Pair *pair, size_t argument_index, GArray *items)
{
    const WordIndexer *indexer = user_data;
    if (indexer->ablation.is_argument_removed[argument_index])
        argument_index = 1 - argument_index;
    segmentation_append_words(indexer->segmentation, pair->text[argument_index], indexer->vocabulary, items);
}

static void store_token_lists(InputContext *context, Vocabulary *vocabulary, Segmentation segmentation)
{
    argument_lists_store_arrays(context->shared_data, TOKEN_LISTS, input_context_get_corpus(context),
                                append_word_indices, &(WordIndexer){vocabulary, segmentation, context->ablation});
}

static Status prepare_inputs(const ModelComponent *component, InputContext *context, JobSpec *spec, Error *err)
{
    const Corpus *corpus = input_context_get_corpus(context);
    if (corpus->is_untokenised && corpus->segmentation == SEGMENTATION_JAPANESE)
        return INPUT_ERROR(err,
                           "%s: the text is Japanese, but the model \"word\" requires space-separated tokens; use a "
                           "Japanese model, such as centroid or rae",
                           corpus->path);
    Vocabulary *vocabulary = g_datalist_get_data(&context->cache, TOKEN_LISTS);
    if (!vocabulary) {
        vocabulary = vocabulary_new();
        g_datalist_set_data_full(&context->cache, TOKEN_LISTS, vocabulary, (GDestroyNotify)vocabulary_free);
        store_token_lists(context, vocabulary, corpus->segmentation);
    }
    ArgumentLists tokens = argument_lists_wrap_arrays(context->shared_data, TOKEN_LISTS);
    TokenisedCorpus tokenised = {vocabulary, tokens.items, argument_lists_count_items(tokens, corpus->pair_count)};
    TRY(word_table_prepare(context, tokenised, component->name, spec, err));
    if (corpus->segmentation == SEGMENTATION_CHARACTERS)
        word_table_store_segmentation(context, job_spec_get_input_id(spec, "words"), corpus->segmentation);
    return STATUS_OK;
}

static Status restore_inputs(const ModelComponent *, InputContext *context, const JobSpec *spec, Error *err)
{
    if (word_table_is_restored(context, spec))
        return STATUS_OK;
    /* All word tables of one results file have the same vocabulary, so they can share one set of token lists. */
    g_autoptr(Vocabulary) vocabulary = nullptr;
    TRY(word_table_load_vocabulary(context, spec, &vocabulary, err));
    Segmentation segmentation = SEGMENTATION_SPACES;
    TRY(word_table_load_segmentation(context, job_spec_get_input_id(spec, "words"), &segmentation, err));
    store_token_lists(context, vocabulary, segmentation);
    return word_table_restore(context, vocabulary, spec, err);
}

/* With frozen word vectors a pair has the same encoding in every epoch, so training caches the encodings if they fit in
   MAX_CACHE_BYTES. Returns the size of that cache, or 0 if `job` has none. */
static double compute_cache_bytes(const Job *job)
{
    constexpr double MAX_CACHE_BYTES = 256e6;
    if (job_get_bool_setting(job, "tune_words") || !job->train.pair_count)
        return 0;
    double cache_bytes = (double)(job->pair_count * 6 * job_get_size_setting(job, "word_dim") * sizeof(float));
    return cache_bytes <= MAX_CACHE_BYTES ? cache_bytes : 0;
}

static ResourceEstimate estimate_resources(const ModelComponent *, const Job *job)
{
    Matrix table = word_table_get_embeddings(job).vectors;
    bool is_trainable = job_get_bool_setting(job, "tune_words");
    ArgumentLists tokens = argument_lists_wrap_arrays(job->shared_data, TOKEN_LISTS);
    double tokens_per_pair = (double)argument_lists_count_items(tokens, job->pair_count) / (double)job->pair_count;
    double seconds_per_element = is_trainable ? 1.2e-9 : 1e-10;
    double table_bytes = is_trainable ? (double)(table.row_count * (table.column_count + 1) * sizeof(float)) : 0;
    ResourceEstimate branch = network_learner_estimate_branch(job, 6 * table.column_count, is_trainable);
    return (ResourceEstimate){.seconds = branch.seconds + network_learner_estimate_example_count(job) *
                                                              tokens_per_pair * (double)table.column_count *
                                                              seconds_per_element,
                              .weight_bytes = branch.weight_bytes + table_bytes,
                              .memory_bytes = branch.memory_bytes + 4 * table_bytes + compute_cache_bytes(job)};
}

static Encoder *create_encoder(const ModelComponent *, const Job *job)
{
    Encoder *encoder =
        word_encoder_new(argument_lists_wrap_arrays(job->shared_data, TOKEN_LISTS), word_table_get_embeddings(job),
                         job_get_bool_setting(job, "tune_words"), (uint64_t)job->spec->seed);
    return compute_cache_bytes(job) > 0 ? cached_encoder_new(encoder, job->pair_count) : encoder;
}

const ModelComponent word_component = {.name = "word",
                                       .revision = 1,
                                       .learner = &network_learner,
                                       .prepare = prepare_inputs,
                                       .restore = restore_inputs,
                                       .estimate_resources = estimate_resources,
                                       .create_encoder = create_encoder};

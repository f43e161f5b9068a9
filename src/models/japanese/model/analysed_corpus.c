#include "models/japanese/model/analysed_corpus.h"

#include "core/base/hash.h"
#include "core/schema/hdf5_paths.h"
#include "math/ml/linear_problem.h"
#include "models/japanese/model/corpus_analysis.h"
#include "models/japanese/model/plain_words.h"

/* The KIND of the job field KIND_id. */
static const char INPUT_KIND[] = "text";

/* One analysis. It is cached in the InputContext, so all components and configurations with the same mode share it. */
typedef struct AnalysedCorpus {
    ContentId id;
    Vocabulary *vocabulary;
} AnalysedCorpus;

static void free_analysis(void *data)
{
    AnalysedCorpus *analysis = data;
    vocabulary_free(analysis->vocabulary);
    g_free(analysis);
}

/* Takes ownership of `vocabulary`. The cache of `context` owns the result. */
static AnalysedCorpus *create_analysis(InputContext *context, const char *cache_key, ContentId id,
                                       Vocabulary *vocabulary)
{
    AnalysedCorpus *analysis = g_new(AnalysedCorpus, 1);
    *analysis = (AnalysedCorpus){id, vocabulary};
    g_datalist_set_data_full(&context->cache, cache_key, analysis, free_analysis);
    return analysis;
}

static AnalysisMode get_analysis_mode(const JobSpec *spec)
{
    if (!string_list_contains(string_list_split(spec->model, "+"), "rae"))
        return ANALYSIS_WORDS;
    return spec->fold_count > 0 ? ANALYSIS_TREES_FOR_FOLDS : ANALYSIS_TREES;
}

/* The trees are not under "shared/", so the results file does not store them. */
static const char *get_trees_prefix(ContentId id, const char *name)
{
    return string_intern_printf("japanese/%s/%s", id.text, name);
}

/* Like corpus_analysis_compute, for text that is not Japanese. */
static Status split_into_words(InputContext *context, ArrayMap **arrays, ContentId *id, Error *err)
{
    TRY(liblinear_check_available(err));
    const Corpus *corpus = input_context_get_corpus(context);
    g_autoptr(Vocabulary) vocabulary = vocabulary_new();
    *arrays = array_map_new();
    plain_words_store_spans(corpus, corpus->segmentation, vocabulary, *arrays, "trees/arguments");
    uint64_t word_count = vocabulary_get_size(vocabulary);
    array_map_put_strings(*arrays, "stored/vocabulary", vocabulary_get_words(vocabulary), word_count);
    array_map_put_array(*arrays, "stored/corpus_words", ARRAY_U64, 1, 0, &word_count);
    *id = content_id_from_hash(array_map_hash_prefix(corpus->segmentation, *arrays, ""));
    word_table_store_segmentation(context, *id, corpus->segmentation);
    return STATUS_OK;
}

Status analysed_corpus_prepare(InputContext *context, const char *component_name, JobSpec *spec,
                               TokenisedCorpus *corpus, Error *err)
{
    AnalysisMode mode = get_analysis_mode(spec);
    const char *cache_key = string_intern_printf("japanese:%s:%d", dataset_get_id(context->dataset).text, mode);
    AnalysedCorpus *analysis = g_datalist_get_data(&context->cache, cache_key);
    if (!analysis) {
        ArrayMap *arrays;
        ContentId id;
        if (mode == ANALYSIS_WORDS && plain_words_are_applicable(context))
            TRY(split_into_words(context, &arrays, &id, err));
        else
            TRY(corpus_analysis_compute(context, component_name, mode, &arrays, &id, err));
        array_map_link_prefix(context->shared_data, get_trees_prefix(id, ""), arrays, "trees/");
        array_map_link_prefix(context->shared_data, shared_array_get_path(id, ""), arrays, "stored/");
        array_map_take_ownership(context->shared_data, arrays, (GDestroyNotify)array_map_free);
        analysis = create_analysis(context, cache_key, id,
                                   vocabulary_new_from_array(array_map_find_array(arrays, "stored/vocabulary")));
    }
    job_spec_set_input_id(spec, INPUT_KIND, analysis->id);
    PackedTrees arguments = packed_trees_load(context->shared_data, get_trees_prefix(analysis->id, "arguments"));
    *corpus = (TokenisedCorpus){analysis->vocabulary, arguments.word_ids, packed_trees_count_words(arguments)};
    return STATUS_OK;
}

static Status validate_word_count(InputContext *context, const AnalysedCorpus *analysis, Error *err)
{
    const Array *array;
    TRY(input_context_require_shared_array(context, analysis->id, "corpus_words", ARRAY_U64, 1, 0, &array, err));
    size_t word_count = *(const uint64_t *)array->data, vocabulary_size = vocabulary_get_size(analysis->vocabulary);
    if (word_count > vocabulary_size)
        return INPUT_ERROR(err, "%s: /%s is %zu, but the vocabulary has %zu words; run the sweep again into a new file",
                           context->results_path, array->name, word_count, vocabulary_size);
    return STATUS_OK;
}

/* Loads the stored parser if there is one. It is required if the model needs trees and the user supplies none. */
static Status restore_parser(InputContext *context, ContentId id, SentenceAnalyser *analyser, AnalysisMode mode,
                             Error *err)
{
    const char *prefix = string_intern_printf(PATH_SHARED "/%s", id.text);
    if (!dependency_parser_is_stored(context->shared_data, prefix)) {
        if (mode != ANALYSIS_WORDS && !analyser->lookup)
            return INPUT_ERROR(err, "%s: /%s has no parser, and the model requires dependency trees; set \"trees\"",
                               context->results_path, prefix);
        return STATUS_OK;
    }
    if (!analyser->tagger)
        return STATUS_OK;
    Status status = dependency_parser_load(context->shared_data, prefix, analyser->tagger, &analyser->parser, err);
    if (status != STATUS_OK)
        error_add_prefix(err, "%s: ", context->results_path);
    return status;
}

/* Adds the trees of the new pairs to the shared data, and their words to the vocabulary of `analysis`. */
static Status analyse_new_pairs(InputContext *context, const AnalysedCorpus *analysis, AnalysisMode mode, Error *err)
{
    const Corpus *corpus = input_context_get_corpus(context);
    const char *prefix = get_trees_prefix(analysis->id, "arguments");
    Segmentation segmentation = SEGMENTATION_JAPANESE;
    TRY(word_table_load_segmentation(context, analysis->id, &segmentation, err));
    if (segmentation != SEGMENTATION_JAPANESE) {
        plain_words_store_spans(corpus, segmentation, analysis->vocabulary, context->shared_data, prefix);
        return STATUS_OK;
    }
    g_autoptr(SentenceAnalyser) analyser = sentence_analyser_new();
    TRY(corpus_analysis_open_sources(context, analyser, &(TreeCounts){}, err));
    TRY(restore_parser(context, analysis->id, analyser, mode, err));
    g_autoptr(PackedTreesBuilder) arguments = packed_trees_builder_new(analysis->vocabulary);
    TRY(corpus_analysis_add_arguments(corpus, analyser, arguments, err));
    packed_trees_store(packed_trees_builder_get_trees(arguments), context->shared_data, prefix);
    return STATUS_OK;
}

Status analysed_corpus_restore(InputContext *context, const JobSpec *spec, const Vocabulary **vocabulary, Error *err)
{
    ContentId id = job_spec_get_input_id(spec, INPUT_KIND);
    const char *cache_key = string_intern_printf("japanese:%s", id.text);
    AnalysedCorpus *analysis = g_datalist_get_data(&context->cache, cache_key);
    if (!analysis) {
        Vocabulary *stored_vocabulary;
        TRY(input_context_load_vocabulary(context, id, "vocabulary", &stored_vocabulary, err));
        analysis = create_analysis(context, cache_key, id, stored_vocabulary);
        TRY(validate_word_count(context, analysis, err));
        TRY(analyse_new_pairs(context, analysis, get_analysis_mode(spec), err));
    }
    *vocabulary = analysis->vocabulary;
    return STATUS_OK;
}

static PackedTrees load_trees(const Job *job, const char *name)
{
    return packed_trees_load(job->shared_data, get_trees_prefix(job_spec_get_input_id(job->spec, INPUT_KIND), name));
}

PackedTrees analysed_corpus_get_arguments(const Job *job)
{
    return load_trees(job, "arguments");
}

PackedTrees analysed_corpus_get_unlabelled(const Job *job)
{
    return load_trees(job, "unlabelled");
}

size_t analysed_corpus_get_word_count(const Job *job)
{
    return *(const uint64_t *)job_get_shared_array(job, INPUT_KIND, "corpus_words")->data;
}

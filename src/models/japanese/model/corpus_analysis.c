#include "models/japanese/model/corpus_analysis.h"

#include "core/base/array_cache.h"
#include "core/base/hash.h"
#include "data/corpus/tokeniser.h"
#include "math/ml/linear_problem.h"
#include "models/japanese/syntax/unlabelled_text.h"

/* The group of the parser's arrays in CorpusAnalyser.parser_weights. */
constexpr char PARSER_PREFIX[] = "parser";
/* At least one pair in this many must contain Japanese characters. */
constexpr size_t MAX_PAIRS_PER_JAPANESE_PAIR = 10;

/* The elements of the array "hashes". */
enum { HASH_TREEBANK, HASH_ARGUMENTS, HASH_UNLABELLED, HASH_RESULT, HASH_COUNT };

/* The state of one analysis. Owns its members. */
typedef struct CorpusAnalyser {
    SentenceAnalyser *sentence_analyser;
    Vocabulary *vocabulary;
    PackedTreesBuilder *arguments, *unlabelled;
    ArrayMap *parser_weights;
    GString *summary;
    uint64_t corpus_word_count;
    uint64_t hashes[HASH_COUNT];
} CorpusAnalyser;

static void clear_analyser(CorpusAnalyser *analyser)
{
    sentence_analyser_free(analyser->sentence_analyser);
    array_map_free(analyser->parser_weights);
    packed_trees_builder_free(analyser->arguments);
    packed_trees_builder_free(analyser->unlabelled);
    vocabulary_free(analyser->vocabulary);
    g_string_free(analyser->summary, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CorpusAnalyser, clear_analyser)

static bool uses_mecab(const InputContext *context)
{
    return !input_context_find_option(context, "trees", nullptr) ||
           input_context_find_option(context, "treebank", nullptr);
}

Status corpus_analysis_open_sources(const InputContext *context, SentenceAnalyser *analyser, TreeCounts *counts,
                                    Error *err)
{
    const char *trees_path = input_context_find_option(context, "trees", nullptr);
    if (trees_path)
        TRY(tree_lookup_read(trees_path, &analyser->lookup, counts, err));
    if (uses_mecab(context))
        TRY(mecab_tagger_open(input_context_find_option(context, "dictionary", nullptr), &analyser->tagger, err));
    return STATUS_OK;
}

static Status check_language(const Corpus *corpus, Error *err)
{
    size_t japanese_count = 0;
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++)
        japanese_count += tokeniser_is_japanese(pair->text[0]) || tokeniser_is_japanese(pair->text[1]);
    if (corpus->pair_count > MAX_PAIRS_PER_JAPANESE_PAIR * japanese_count)
        return INPUT_ERROR(err,
                           "%s: the text is not Japanese (%zu of %zu pairs are), but the model requires Japanese; use "
                           "a model such as bow or word",
                           corpus->path, japanese_count, corpus->pair_count);
    return STATUS_OK;
}

Status corpus_analysis_add_arguments(const Corpus *corpus, SentenceAnalyser *analyser, PackedTreesBuilder *builder,
                                     Error *err)
{
    TRY(check_language(corpus, err));
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        for (size_t side = 0; side < 2; side++) {
            Status status = sentence_analyser_add_span(analyser, pair->text[side], builder, err);
            if (status != STATUS_OK) {
                error_add_prefix(err, "%s:%zu: arg%zu: ", pair->file, pair->line, side + 1);
                return status;
            }
        }
    }
    return STATUS_OK;
}

static Status train_parser(const InputContext *context, CorpusAnalyser *analyser, const char *component_name,
                           Error *err)
{
    MecabTagger *tagger = analyser->sentence_analyser->tagger;
    ArrayMap *weights = analyser->parser_weights;
    const char *treebank_path;
    TRY(input_context_require_path(context, "treebank", nullptr, component_name, &treebank_path, err));
    TRY(dependency_parser_train(treebank_path, tagger, weights, PARSER_PREFIX, analyser->summary, err));
    g_string_append_c(analyser->summary, '\n');
    analyser->hashes[HASH_TREEBANK] = array_map_hash_prefix(0, weights, "");
    return dependency_parser_load(weights, PARSER_PREFIX, tagger, &analyser->sentence_analyser->parser, err);
}

static Status add_unlabelled_sentence(void *context, const char *sentence, Error *err)
{
    CorpusAnalyser *analyser = context;
    analyser->hashes[HASH_UNLABELLED] = hash_add_string(analyser->hashes[HASH_UNLABELLED], sentence);
    TRY(sentence_analyser_add_sentence(analyser->sentence_analyser, sentence, analyser->unlabelled, err));
    packed_trees_builder_end_span(analyser->unlabelled);
    return STATUS_OK;
}

static Status analyse_unlabelled_text(const InputContext *context, CorpusAnalyser *analyser, AnalysisMode mode,
                                      Error *err)
{
    const char *path = input_context_find_option(context, "unlabelled", nullptr);
    if (!path)
        return STATUS_OK;
    UnlabelledCounts counts;
    TRY(unlabelled_text_read(path, (const Corpus *[]){input_context_get_corpus(context), nullptr},
                             mode == ANALYSIS_TREES_FOR_FOLDS ? HOLD_OUT_ALL_PAIRS : HOLD_OUT_DEV_AND_TEST,
                             add_unlabelled_sentence, analyser, &counts, err));
    g_string_append(analyser->summary, "unlabelled: ");
    unlabelled_text_format_counts(&counts, analyser->summary);
    g_string_append_c(analyser->summary, '\n');
    return STATUS_OK;
}

/* Continues `hash` over the current words of `vocabulary`, and then the trees of `builder`. */
static uint64_t hash_trees(uint64_t hash, const Vocabulary *vocabulary, const PackedTreesBuilder *builder)
{
    for (const char *const *word = vocabulary_get_words(vocabulary); *word; word++)
        hash = hash_add_string(hash, *word);
    return packed_trees_hash(hash, packed_trees_builder_get_trees(builder));
}

/* Takes the parser's weights from `analyser`. The caller frees the result. */
static ArrayMap *export_arrays(CorpusAnalyser *analyser)
{
    ArrayMap *arrays = array_map_new();
    packed_trees_store(packed_trees_builder_get_trees(analyser->arguments), arrays, "trees/arguments");
    packed_trees_store(packed_trees_builder_get_trees(analyser->unlabelled), arrays, "trees/unlabelled");
    array_map_put_strings(arrays, "stored/vocabulary", vocabulary_get_words(analyser->vocabulary),
                          vocabulary_get_size(analyser->vocabulary));
    array_map_put_array(arrays, "stored/corpus_words", ARRAY_U64, 1, 0, &analyser->corpus_word_count);
    array_map_link_prefix(arrays, "stored/", analyser->parser_weights, "parser/");
    array_map_take_ownership(arrays, g_steal_pointer(&analyser->parser_weights), (GDestroyNotify)array_map_free);
    array_map_put_array(arrays, "hashes", ARRAY_U64, HASH_COUNT, 0, analyser->hashes);
    array_map_put_strings(arrays, "summary", STRING_LIST(analyser->summary->str), 1);
    return arrays;
}

static Status analyse_inputs(const InputContext *context, const char *component_name, AnalysisMode mode,
                             ArrayMap **arrays, Error *err)
{
    Vocabulary *vocabulary = vocabulary_new();
    SentenceAnalyser *sentence_analyser = sentence_analyser_new();
    g_auto(CorpusAnalyser) analyser = {.sentence_analyser = sentence_analyser,
                                       .vocabulary = vocabulary,
                                       .arguments = packed_trees_builder_new(vocabulary),
                                       .unlabelled = packed_trees_builder_new(vocabulary),
                                       .parser_weights = array_map_new(),
                                       .summary = g_string_new(nullptr)};
    bool needs_trees = mode != ANALYSIS_WORDS;
    TreeCounts counts = {};
    TRY(corpus_analysis_open_sources(context, sentence_analyser, &counts, err));
    if (needs_trees && sentence_analyser->lookup)
        g_string_append_printf(analyser.summary, "trees: %zu read, %zu of them repaired\n", counts.tree_count,
                               counts.repaired_count);
    if (needs_trees && sentence_analyser->tagger)
        TRY(train_parser(context, &analyser, component_name, err));

    TRY(corpus_analysis_add_arguments(input_context_get_corpus(context), sentence_analyser, analyser.arguments, err));
    analyser.corpus_word_count = vocabulary_get_size(vocabulary);
    analyser.hashes[HASH_ARGUMENTS] = hash_trees(0, vocabulary, analyser.arguments);

    if (needs_trees)
        TRY(analyse_unlabelled_text(context, &analyser, mode, err));
    uint64_t hash = hash_trees(analyser.hashes[HASH_ARGUMENTS], vocabulary, analyser.unlabelled);
    analyser.hashes[HASH_RESULT] = array_map_hash_prefix(hash, analyser.parser_weights, "");
    *arrays = export_arrays(&analyser);
    return STATUS_OK;
}

/* Extends `*key` by the data option `name` and its files. Returns false if they cannot be cached. */
static bool hash_option(uint64_t *key, const InputContext *context, const char *name)
{
    const char *path = input_context_find_option(context, name, nullptr);
    *key = hash_add_string(*key, path ? name : "");
    return !path || array_cache_hash_path(key, path);
}

/* Sets `*key` to the hash of everything that analyse_inputs reads. Returns false if its result cannot be cached. */
static bool compute_cache_key(const InputContext *context, AnalysisMode mode, uint64_t *key)
{
    *key = hash_add_bytes(hash_add_string(0, "japanese"), (uint8_t[]){mode, uses_mecab(context)}, 2);
    const Corpus *corpus = input_context_get_corpus(context);
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++)
        for (StringList field = STRING_LIST(pair->text[0], pair->text[1], pair->document, split_get_name(pair->split));
             *field; field++)
            *key = hash_add_string(*key, *field);
    if (uses_mecab(context) &&
        !mecab_tagger_hash_dictionary(key, input_context_find_option(context, "dictionary", nullptr)))
        return false;
    return hash_option(key, context, "trees") && (mode == ANALYSIS_WORDS || (hash_option(key, context, "treebank") &&
                                                                             hash_option(key, context, "unlabelled")));
}

static Status load_or_analyse_inputs(const InputContext *context, const char *component_name, AnalysisMode mode,
                                     ArrayMap **arrays, Error *err)
{
    uint64_t key, final_key;
    bool is_cacheable = compute_cache_key(context, mode, &key);
    *arrays = is_cacheable ? array_cache_load_entry(key) : nullptr;
    if (*arrays)
        return STATUS_OK;
    TRY(analyse_inputs(context, component_name, mode, arrays, err));
    /* A file may have been modified during the analysis. */
    if (is_cacheable && compute_cache_key(context, mode, &final_key) && final_key == key)
        array_cache_save_entry(key, *arrays);
    return STATUS_OK;
}

/* Records the input `name`, with the path of the data option `option_name`. */
static void record_input(InputContext *context, const char *name, uint64_t hash, const char *option_name)
{
    input_context_record_input(context, INPUT_DATA, name, hash,
                               data_options_get_value(context->data_options, option_name, nullptr));
}

Status corpus_analysis_compute(InputContext *context, const char *component_name, AnalysisMode mode, ArrayMap **arrays,
                               ContentId *id, Error *err)
{
    TRY(liblinear_check_available(err));
    TRY(load_or_analyse_inputs(context, component_name, mode, arrays, err));
    g_string_append(context->summary, array_get_string(array_map_find_array(*arrays, "summary"), 0));
    const uint64_t *hashes = array_map_get_data(*arrays, "hashes");
    bool needs_trees = mode != ANALYSIS_WORDS;
    if (needs_trees && uses_mecab(context))
        record_input(context, "treebank", hashes[HASH_TREEBANK], "treebank");
    record_input(context, needs_trees ? "trees" : "dictionary", hashes[HASH_ARGUMENTS],
                 input_context_find_option(context, "trees", nullptr) ? "trees" : "dictionary");
    if (needs_trees)
        record_input(context, mode == ANALYSIS_TREES_FOR_FOLDS ? "unlabelled:folds" : "unlabelled",
                     hashes[HASH_UNLABELLED], "unlabelled");
    *id = content_id_from_hash(hashes[HASH_RESULT]);
    return STATUS_OK;
}

#include "models/japanese/syntax/dependency_parser.h"

#include <string.h>

#include "math/ml/linear_problem.h"
#include "models/japanese/syntax/parser_features.h"

/* The array that contains the tag set of the dictionary used in training. */
static const char TAG_SET_ARRAY[] = "dictionary";

typedef struct ParserClassifier {
    const char *array_name; /* of its weights: (feature_count + 1), the bias last */
    size_t feature_count;
    double cost; /* selected on the dev split of the Wikipedia Annotated Corpus */
} ParserClassifier;

static const ParserClassifier CHUNK_CLASSIFIER = {"chunk_weights", 1 << CHUNK_FEATURE_BITS, 0.1};
static const ParserClassifier HEAD_CLASSIFIER = {"head_weights", 1 << HEAD_FEATURE_BITS, 0.003};

struct DependencyParser {
    MecabTagger *tagger;
    SentenceTags *tags;
    GArray *stack; /* int32_t: the bunsetsu that have no head yet */
    const float *chunk_weights, *head_weights;
    /* Only in training. Head finding then follows the tree's gold heads, and records each decision here. */
    LinearProblem *examples;
};

static DependencyParser *create_parser(MecabTagger *tagger)
{
    DependencyParser *parser = g_new(DependencyParser, 1);
    *parser = (DependencyParser){
        .tagger = tagger, .tags = sentence_tags_new(), .stack = g_array_new(false, false, sizeof(int32_t))};
    return parser;
}

void dependency_parser_free(DependencyParser *parser)
{
    if (!parser)
        return;
    sentence_tags_free(parser->tags);
    g_array_unref(parser->stack);
    linear_problem_free(parser->examples);
    g_free(parser);
}

static bool classify_features(const ParserClassifier *classifier, const float *weights, const ParserFeatures *features)
{
    float sums[4] = {weights[classifier->feature_count]}; /* independent accumulators hide the latency of addition */
    for (size_t i = 0; i < features->index_count; i++)
        sums[i % 4] += weights[features->weight_indices[i]];
    return sums[0] + sums[1] + sums[2] + sums[3] > 0;
}

static void record_example(DependencyParser *parser, const ParserFeatures *features, bool is_positive)
{
    linear_problem_add_row(parser->examples, is_positive, features->weight_indices, nullptr, features->index_count);
}

/* Returns whether the bunsetsu on top of the stack, which has `stack_size` elements, depends on `head_index`. */
static bool decide_attachment(DependencyParser *parser, const DependencyTree *tree, int32_t stack_size,
                              int32_t head_index)
{
    const int32_t *stack = (const int32_t *)parser->stack->data;
    int32_t dependent_index = stack[stack_size - 1], pending_index = stack_size > 1 ? stack[stack_size - 2] : -1;
    ParserFeatures features;
    parser_features_extract_head(parser->tags, pending_index, dependent_index, head_index, &features);
    if (!parser->examples)
        return classify_features(&HEAD_CLASSIFIER, parser->head_weights, &features);
    bool is_gold_arc = dependency_tree_get_bunsetsu(tree, dependent_index)->head_index == head_index;
    record_example(parser, &features, is_gold_arc);
    return is_gold_arc;
}

/* Requires sentence_tags_set_words for `tree`. The last bunsetsu becomes the head of all that remain on the stack. */
static void attach_bunsetsu(DependencyParser *parser, DependencyTree *tree)
{
    sentence_tags_set_bunsetsu(parser->tags, tree);
    int32_t bunsetsu_count = (int32_t)tree->bunsetsu->len, stack_size = 0;
    int32_t *stack = (int32_t *)g_array_set_size(parser->stack, bunsetsu_count)->data;
    for (int32_t head_index = 0; head_index < bunsetsu_count; head_index++) {
        bool is_last = head_index == bunsetsu_count - 1;
        while (stack_size && (is_last || decide_attachment(parser, tree, stack_size, head_index))) {
            int32_t dependent_index = stack[--stack_size];
            dependency_tree_get_bunsetsu(tree, dependent_index)->head_index = head_index;
            sentence_tags_add_arc(parser->tags, dependent_index, head_index);
        }
        stack[stack_size++] = head_index;
    }
}

void dependency_parser_find_heads(DependencyParser *parser, DependencyTree *tree)
{
    sentence_tags_set_words(parser->tags, parser->tagger, tree);
    attach_bunsetsu(parser, tree);
}

static Status tag_sentence(DependencyParser *parser, const char *text, size_t length, DependencyTree *tree, Error *err)
{
    TRY(mecab_tagger_tag_sentence(parser->tagger, text, length, nullptr, tree, err));
    sentence_tags_set_words(parser->tags, parser->tagger, tree);
    return STATUS_OK;
}

static bool is_bunsetsu_start(const DependencyParser *parser, size_t word_index)
{
    if (word_index == 0)
        return true;
    ParserFeatures features;
    parser_features_extract_chunk(parser->tags, word_index, &features);
    return classify_features(&CHUNK_CLASSIFIER, parser->chunk_weights, &features);
}

Status dependency_parser_parse_sentence(DependencyParser *parser, const char *text, size_t length, DependencyTree *tree,
                                        Error *err)
{
    TRY(tag_sentence(parser, text, length, tree, err));
    for (size_t word_index = 0; word_index < tree->words->len; word_index++)
        if (is_bunsetsu_start(parser, word_index))
            dependency_tree_add_bunsetsu(tree, word_index, HEAD_ROOT);
    attach_bunsetsu(parser, tree);
    return STATUS_OK;
}

/* Adds the training examples of `gold` to parser->examples. Overwrites `tree`. */
typedef Status ExampleGenerator(DependencyParser *parser, const GoldTree *gold, DependencyTree *tree, Error *err);

/* Uses MeCab's unconstrained segmentation, including its errors, because that is the input at parse time. */
static Status generate_chunk_examples(DependencyParser *parser, const GoldTree *gold, DependencyTree *tree, Error *err)
{
    TRY(tag_sentence(parser, gold->text->str, gold->text->len, tree, err));
    const uint32_t *start_offsets = (const uint32_t *)gold->start_offsets->data;
    for (size_t word_index = 1, bunsetsu_index = 0; word_index < tree->words->len; word_index++) {
        size_t offset = (size_t)(dependency_tree_get_word(tree, word_index)->text - gold->text->str);
        while (bunsetsu_index + 1 < gold->start_offsets->len && start_offsets[bunsetsu_index] < offset)
            bunsetsu_index++;
        ParserFeatures features;
        parser_features_extract_chunk(parser->tags, word_index, &features);
        record_example(parser, &features, start_offsets[bunsetsu_index] == offset);
    }
    return STATUS_OK;
}

static Status generate_head_examples(DependencyParser *parser, const GoldTree *gold, DependencyTree *tree, Error *err)
{
    TRY(gold_tree_retag(gold, parser->tagger, tree, err));
    dependency_parser_find_heads(parser, tree);
    return STATUS_OK;
}

static const char *get_array_path(const char *prefix, const char *name)
{
    return string_intern_printf("%s/%s", prefix, name);
}

static Status train_classifier(const ParserClassifier *classifier, ExampleGenerator *generate_examples,
                               const Treebank *treebank, MecabTagger *tagger, ArrayMap *arrays, const char *prefix,
                               Error *err)
{
    g_autoptr(DependencyParser) parser = create_parser(tagger);
    parser->examples = linear_problem_new(classifier->feature_count);
    g_autoptr(DependencyTree) tree = dependency_tree_new();
    for (size_t i = 0; i < treebank->trees->len; i++)
        TRY(generate_examples(parser, treebank->trees->pdata[i], tree, err));
    if (!linear_problem_get_row_count(parser->examples))
        return INPUT_ERROR(err, "cannot train the parser: the treebank has no sentence with 3 or more bunsetsu; use a "
                                "larger treebank");
    float *weights = array_map_allocate_array(arrays, get_array_path(prefix, classifier->array_name), ARRAY_F32,
                                              classifier->feature_count + 1, 0);
    LinearSolverOptions options = {.solver = LINEAR_SOLVER_DUAL, .cost = classifier->cost, .seed = 1};
    return linear_problem_train_weights(parser->examples, true, options, weights, err);
}

Status dependency_parser_train(const char *treebank_path, MecabTagger *tagger, ArrayMap *arrays, const char *prefix,
                               GString *summary, Error *err)
{
    TRY(liblinear_check_available(err));
    g_autoptr(Treebank) treebank = nullptr;
    TRY(treebank_read(treebank_path, SPLIT_TRAIN, &treebank, err));
    g_string_append_printf(summary, "parser: trained on %zu trees, %zu of them repaired", treebank->counts.tree_count,
                           treebank->counts.repaired_count);
    array_map_put_strings(arrays, get_array_path(prefix, TAG_SET_ARRAY), STRING_LIST(mecab_tagger_get_tag_set(tagger)),
                          1);
    TRY(train_classifier(&CHUNK_CLASSIFIER, generate_chunk_examples, treebank, tagger, arrays, prefix, err));
    return train_classifier(&HEAD_CLASSIFIER, generate_head_examples, treebank, tagger, arrays, prefix, err);
}

bool dependency_parser_is_stored(const ArrayMap *arrays, const char *prefix)
{
    return array_map_find_array(arrays, "%s/%s", prefix, TAG_SET_ARRAY) ||
           array_map_find_array(arrays, "%s/%s", prefix, CHUNK_CLASSIFIER.array_name) ||
           array_map_find_array(arrays, "%s/%s", prefix, HEAD_CLASSIFIER.array_name);
}

static Status require_vector(ArrayMap *arrays, const char *prefix, const char *name, ArrayType type, size_t row_count,
                             const Array **array, Error *err)
{
    if (array_map_require_array(arrays, get_array_path(prefix, name), type, row_count, 0, array, err) != STATUS_OK)
        return INPUT_ERROR(err, "invalid stored parser: %s; run the sweep again into a new results file", err->message);
    return STATUS_OK;
}

static Status load_weights(const ParserClassifier *classifier, ArrayMap *arrays, const char *prefix,
                           const float **weights, Error *err)
{
    const Array *array;
    TRY(require_vector(arrays, prefix, classifier->array_name, ARRAY_F32, classifier->feature_count + 1, &array, err));
    *weights = array->data;
    return STATUS_OK;
}

Status dependency_parser_load(ArrayMap *arrays, const char *prefix, MecabTagger *tagger, DependencyParser **parser,
                              Error *err)
{
    g_autoptr(DependencyParser) result = create_parser(tagger);
    TRY(load_weights(&CHUNK_CLASSIFIER, arrays, prefix, &result->chunk_weights, err));
    TRY(load_weights(&HEAD_CLASSIFIER, arrays, prefix, &result->head_weights, err));
    const Array *tag_set_array;
    TRY(require_vector(arrays, prefix, TAG_SET_ARRAY, ARRAY_STRING, 1, &tag_set_array, err));
    const char *stored_tag_set = array_get_string(tag_set_array, 0), *tag_set = mecab_tagger_get_tag_set(tagger);
    if (strcmp(stored_tag_set, tag_set) != 0)
        return INPUT_ERROR(err,
                           "the parser was trained with the %s tag set, but the dictionary has the %s tag set; set "
                           "\"dictionary\" to one with the %s tag set",
                           stored_tag_set, tag_set, stored_tag_set);
    *parser = g_steal_pointer(&result);
    return STATUS_OK;
}

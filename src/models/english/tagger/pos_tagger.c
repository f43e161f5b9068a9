#include "models/english/tagger/pos_tagger.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/base/random.h"
#include "models/english/tagger/lexicon.h"

constexpr size_t POS_TAG_COUNT = 32;
constexpr size_t FEATURE_HASH_BITS = 16;
constexpr size_t FEATURE_COUNT = 16; /* of one token */
constexpr size_t EPOCH_COUNT = 3;
constexpr uint8_t UNLABELLED = UINT8_MAX;

/* The labels that map to each tag, between spaces. FrameNet mixes Penn Treebank and TreeTagger labels. */
static const char *const TAG_LABELS[POS_TAG_COUNT] = {
    "",
    " NN ",
    " NNS ",
    " NP NPS NNP NNPS ",
    " CD ",
    " PP PRP ",
    " VB VV VH ",
    " VBD VVD VHD ",
    " VBG VVG VHG ",
    " VBN VVN VHN ",
    " VBP VVP VHP ",
    " VBZ VVZ VHZ ",
    " MD ",
    " JJ ",
    " JJR JJS ",
    " RB ",
    " RBR RBS ",
    " RP ",
    " IN ",
    " IN/THAT ",
    " TO ",
    " DT PDT ",
    " PP$ PRP$ PRPS WP$ ",
    " POS ",
    " CC ",
    " WDT WP ",
    " WRB ",
    " EX ",
    " , ",
    " SENT . ",
    " : ( ) ",
    " `` '' ",
};

struct PosTagger {
    float weights[1 << FEATURE_HASH_BITS][POS_TAG_COUNT]; /* indexed by hashed feature, then by tag */
};

static void extract_features(const TaggerToken *token, uint32_t features[static FEATURE_COUNT])
{
    uint64_t values[FEATURE_COUNT] = {
        token->word_hash,
        token->suffix,
        token->suffix & 0xffffff,
        token->suffix & 0xffff,
        feature_combine(token->suffix & 0xff, token->shape),
        feature_combine(feature_combine(token[-1].shape, token->shape), token[1].shape),
        token->form->category_mask,
        token[-1].pos_tag,
        feature_combine(token[-2].pos_tag, token[-1].pos_tag),
        feature_combine(token[-1].pos_tag, token->word_hash),
        feature_combine(token[-1].pos_tag, token->form->category_mask),
        token[-1].word_hash,
        token[1].word_hash,
        feature_combine(token[1].form->category_mask, token->form->category_mask),
        token[1].suffix & 0xffffff,
        token[-2].word_hash,
    };
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        features[i] = (uint32_t)(feature_combine(i + 1, values[i]) >> (64 - FEATURE_HASH_BITS));
}

static uint8_t predict_tag(const PosTagger *tagger, const uint32_t features[static FEATURE_COUNT])
{
    float scores[POS_TAG_COUNT] = {};
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        for (size_t tag = 0; tag < POS_TAG_COUNT; tag++)
            scores[tag] += tagger->weights[features[i]][tag];
    uint8_t best_tag = 0;
    for (size_t tag = 1; tag < POS_TAG_COUNT; tag++)
        best_tag = scores[tag] > scores[best_tag] ? (uint8_t)tag : best_tag;
    return best_tag;
}

void pos_tagger_tag_tokens(const PosTagger *tagger, TokenSequence *sequence)
{
    for (size_t i = 0; i < sequence->token_count; i++) {
        uint32_t features[FEATURE_COUNT];
        extract_features(&sequence->tokens[i], features);
        sequence->tokens[i].pos_tag = predict_tag(tagger, features);
    }
}

/* `tag_cache` is keyed by the address of `label`, since an AnnotatedText stores each label once. */
static uint8_t parse_tag(const char *label, GHashTable *tag_cache)
{
    void *cached_tag;
    if (g_hash_table_lookup_extended(tag_cache, label, nullptr, &cached_tag))
        return (uint8_t)GPOINTER_TO_UINT(cached_tag);
    g_autofree char *upper_case_label = g_ascii_strup(label, -1);
    g_autofree char *key = g_strconcat(" ", upper_case_label, " ", nullptr);
    uint8_t tag = POS_TAG_COUNT - 1;
    while (tag > POS_OTHER && !strstr(TAG_LABELS[tag], key))
        tag--;
    g_hash_table_insert(tag_cache, (char *)label, GUINT_TO_POINTER(tag));
    return tag;
}

/* Returns the gold tag of each token. A label that spans several tokens, as for a hyphenated word, applies to the last.
   The extra element receives labels that start after the last token. */
static uint8_t *align_gold_tags(const AnnotatedSentence *sentence, const TokenSequence *sequence, GHashTable *tag_cache)
{
    uint8_t *gold_tags = memset(g_malloc(sequence->token_count + 1), UNLABELLED, sequence->token_count + 1);
    for (size_t i = 0; i < sentence->pos_tags->len; i++) {
        SpanAnnotation annotation = g_array_index(sentence->pos_tags, SpanAnnotation, i);
        gold_tags[token_sequence_find_offset(sequence, annotation.end - 1)] = parse_tag(annotation.label, tag_cache);
    }
    return gold_tags;
}

typedef struct AveragedPerceptron {
    PosTagger *current, *average;
    float remaining_fraction; /* of the training steps: the weight of an update in the average */
} AveragedPerceptron;

static void train_on_sentence(AveragedPerceptron *perceptron, TokenSequence *sequence, const uint8_t *gold_tags)
{
    for (size_t i = 0; i < sequence->token_count; i++) {
        uint32_t features[FEATURE_COUNT];
        extract_features(&sequence->tokens[i], features);
        uint8_t gold_tag = gold_tags[i], predicted_tag = predict_tag(perceptron->current, features);
        sequence->tokens[i].pos_tag = predicted_tag;
        if (gold_tag == UNLABELLED || predicted_tag == gold_tag)
            continue;
        for (size_t k = 0; k < FEATURE_COUNT; k++) {
            perceptron->current->weights[features[k]][gold_tag] += 1;
            perceptron->current->weights[features[k]][predicted_tag] -= 1;
            perceptron->average->weights[features[k]][gold_tag] += perceptron->remaining_fraction;
            perceptron->average->weights[features[k]][predicted_tag] -= perceptron->remaining_fraction;
        }
    }
}

PosTagger *pos_tagger_train(const AnnotatedText *text, TokenSequence *sequences)
{
    size_t sentence_count = text->sentences->len, step_count = EPOCH_COUNT * sentence_count;
    g_autoptr(GHashTable) tag_cache = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) gold_tags = g_ptr_array_new_with_free_func(g_free);
    g_autofree uint32_t *order = g_new(uint32_t, sentence_count);
    for (uint32_t i = 0; i < sentence_count; i++) {
        g_ptr_array_add(gold_tags, align_gold_tags(annotated_text_get_sentence(text, i), &sequences[i], tag_cache));
        order[i] = i;
    }
    g_autofree PosTagger *current = g_new0(PosTagger, 1);
    AveragedPerceptron perceptron = {.current = current, .average = g_new0(PosTagger, 1)};
    Random random = random_create_stream(0, "parts of speech");
    for (size_t step = 0; step < step_count; step++) {
        if (step % sentence_count == 0)
            random_sample_items(&random, order, sentence_count, sentence_count);
        perceptron.remaining_fraction = 1 - (float)step / (float)step_count;
        uint32_t sentence_index = order[step % sentence_count];
        train_on_sentence(&perceptron, &sequences[sentence_index], gold_tags->pdata[sentence_index]);
    }
    return perceptron.average;
}

void pos_tagger_link_weights(const PosTagger *tagger, ArrayMap *arrays)
{
    Array weights = {.type = ARRAY_F32,
                     .row_count = G_N_ELEMENTS(tagger->weights),
                     .column_count = POS_TAG_COUNT,
                     .byte_count = sizeof tagger->weights,
                     .data = tagger->weights};
    array_map_link_array(arrays, "pos_weights", &weights);
}

PosTagger *pos_tagger_load(const ArrayMap *arrays)
{
    return g_memdup2(array_map_get_data(arrays, "pos_weights"), sizeof(PosTagger));
}

void pos_tagger_free(PosTagger *tagger)
{
    g_free(tagger);
}

uint64_t pos_tagger_compute_hash(const PosTagger *tagger)
{
    return hash_add_bytes(0, tagger->weights, sizeof tagger->weights);
}

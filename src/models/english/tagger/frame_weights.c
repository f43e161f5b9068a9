#include "models/english/tagger/frame_weights.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"
#include "models/english/tagger/frame_scores.h"

/* These were tuned on FrameNet's training and dev documents. */
constexpr size_t EPOCH_COUNT = 6;
constexpr float LEARNING_RATE = 0.06F;
constexpr float INITIAL_ACCUMULATOR = 3; /* of AdaGrad; keeps the first steps of a rare feature small */
constexpr float MIN_GRADIENT = 0.005F;   /* an alternative with a smaller gradient is not updated */

/* A token at which at least one lexical unit matches, with its annotation. */
typedef struct FrameExample {
    const TokenSequence *sequence;
    uint32_t token_index;
    uint64_t gold_mask; /* a bit for each alternative of FrameScores that agrees with the annotation */
} FrameExample;

/* Returns a bit for each match that has the frame of `target`; if some of those end at `last_token_index`, as the
   target does, only for them. */
static uint64_t find_gold_matches(const LexiconMatch *matches, size_t match_count, const SpanAnnotation *target,
                                  size_t last_token_index)
{
    uint64_t same_frame_mask = 0, same_end_mask = 0;
    for (size_t i = 0; i < match_count; i++) {
        same_frame_mask |= (uint64_t)(strcmp(matches[i].entry->frame_name, target->label) == 0) << i;
        same_end_mask |= (uint64_t)(matches[i].last_token_index == last_token_index) << i;
    }
    return same_frame_mask & same_end_mask ? same_frame_mask & same_end_mask : same_frame_mask;
}

static void add_examples(const AnnotatedSentence *sentence, const TokenSequence *sequence, GArray *examples)
{
    const SpanAnnotation *targets = (SpanAnnotation *)sentence->targets->data;
    size_t target_count = sentence->targets->len;
    if (target_count == 0) /* the sentence was never annotated, so its tokens are not negative examples */
        return;
    size_t target_index = 0, multiword_end_index = 0; /* the last token of the latest multi-word target */
    for (uint32_t token_index = 0; token_index < sequence->token_count; token_index++) {
        LexiconMatch matches[LEXICON_MAX_MATCHES];
        size_t match_count = lexicon_find_matches(sequence, token_index, matches);
        FrameExample example = {sequence, token_index, 0};
        bool is_annotated = token_index > 0 && token_index == multiword_end_index;
        while (target_index < target_count && targets[target_index].start < sequence->tokens[token_index].end) {
            const SpanAnnotation *target = &targets[target_index++];
            size_t last_token_index = token_sequence_find_offset(sequence, target->end - 1);
            example.gold_mask |= find_gold_matches(matches, match_count, target, last_token_index);
            multiword_end_index = last_token_index > token_index ? last_token_index : multiword_end_index;
            is_annotated = true;
        }
        if (!is_annotated)
            example.gold_mask = 1ULL << match_count;
        if (match_count > 0 && example.gold_mask)
            g_array_append_val(examples, example);
    }
}

/* One step of gradient ascent on the log of the total probability of the alternatives in `gold_mask`. */
static void apply_adagrad_step(const FrameScores *scores, uint64_t gold_mask, float *weights, float *squared_gradients)
{
    float gold_probability = 0;
    for (size_t i = 0; i <= scores->match_count; i++)
        gold_probability += gold_mask >> i & 1 ? scores->scores[i].probability : 0;
    for (size_t i = 0; i <= scores->match_count; i++) {
        const ScoredMatch *scored = &scores->scores[i];
        float gradient = (gold_mask >> i & 1 ? scored->probability / gold_probability : 0) - scored->probability;
        for (size_t k = 0; k < scored->feature_count && fabsf(gradient) > MIN_GRADIENT; k++) {
            uint32_t index = scored->features[k];
            squared_gradients[index] += gradient * gradient;
            weights[index] += LEARNING_RATE * gradient / sqrtf(INITIAL_ACCUMULATOR + squared_gradients[index]);
        }
    }
}

float *frame_weights_train(const AnnotatedText *text, const TokenSequence *sequences)
{
    g_autoptr(GArray) examples = g_array_new(false, false, sizeof(FrameExample));
    for (size_t i = 0; i < text->sentences->len; i++)
        add_examples(annotated_text_get_sentence(text, i), &sequences[i], examples);
    g_autofree uint32_t *order = g_new(uint32_t, examples->len);
    for (uint32_t i = 0; i < examples->len; i++)
        order[i] = i;
    float *mean_weights = g_new0(float, FRAME_WEIGHT_COUNT); /* over the epochs, which reduces the variance */
    g_autofree float *weights = g_new0(float, FRAME_WEIGHT_COUNT);
    g_autofree float *squared_gradients = g_new0(float, FRAME_WEIGHT_COUNT);
    g_autofree FrameScores *scores = g_new(FrameScores, 1);
    Random random = random_create_stream(0, "frames");
    for (size_t epoch = 0; epoch < EPOCH_COUNT; epoch++) {
        random_sample_items(&random, order, examples->len, examples->len);
        for (size_t i = 0; i < examples->len; i++) {
            const FrameExample *example = &g_array_index(examples, FrameExample, order[i]);
            frame_scores_extract_features(scores, example->sequence, example->token_index);
            frame_scores_compute_probabilities(scores, weights);
            apply_adagrad_step(scores, example->gold_mask, weights, squared_gradients);
        }
        for (size_t i = 0; i < FRAME_WEIGHT_COUNT; i++)
            mean_weights[i] += weights[i] / EPOCH_COUNT;
    }
    return mean_weights;
}

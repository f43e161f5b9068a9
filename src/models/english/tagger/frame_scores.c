#include "models/english/tagger/frame_scores.h"

#include "models/english/tagger/pos_tagger.h"

/* Feature namespaces that all words, or all lexical units, share. */
enum : uint8_t { NAMESPACE_ANY_WORD = 1, NAMESPACE_ANY_UNIT };

constexpr ptrdiff_t CONTEXT_WINDOW = 4; /* tokens on each side */
static_assert(CONTEXT_WINDOW < PADDING_TOKEN_COUNT);

/* Adds one feature for each of `values`: the hash of `namespace_hash`, the value's index and the value. */
static void add_features(ScoredMatch *scored, uint64_t namespace_hash, const uint64_t *values, size_t value_count)
{
    for (size_t i = 0; i < value_count; i++) {
        uint64_t hash = feature_combine(feature_combine(namespace_hash, i + 1), values[i]);
        scored->features[scored->feature_count++] = (uint32_t)(hash >> (64 - FRAME_FEATURE_HASH_BITS));
    }
}

static bool is_noun(const TaggerToken *token)
{
    return token->pos_tag == POS_SINGULAR_NOUN || token->pos_tag == POS_PLURAL_NOUN ||
           token->pos_tag == POS_PROPER_NOUN;
}

static bool is_verb(const TaggerToken *token)
{
    return token->pos_tag >= POS_FIRST_VERB && token->pos_tag <= POS_LAST_VERB;
}

/* Returns the first verb, pronoun or end of a noun sequence after `token`: approximately its object, or the noun that
   it modifies. */
static const TaggerToken *find_next_head(const TaggerToken *token)
{
    for (ptrdiff_t i = 1; i <= CONTEXT_WINDOW; i++)
        if (is_verb(token + i) || token[i].pos_tag == POS_PRONOUN || (is_noun(token + i) && !is_noun(token + i + 1)))
            return token + i;
    return token + CONTEXT_WINDOW;
}

static const TaggerToken *find_previous_head(const TaggerToken *token)
{
    for (ptrdiff_t i = 1; i < CONTEXT_WINDOW; i++)
        if (is_verb(token - i) || is_noun(token - i) || token[-i].pos_tag == POS_PRONOUN)
            return token - i;
    return token - CONTEXT_WINDOW;
}

/* A back-off feature for words that are too rare to have reliable weights of their own. */
static uint64_t get_semantic_class(const TaggerToken *token)
{
    return token->form->frame_hash && token->pos_tag != POS_PROPER_NOUN ? token->form->frame_hash : token->pos_tag;
}

static uint64_t get_bit_width(uint32_t count)
{
    return count ? g_bit_storage(count) : 0;
}

/* `first` and `last` are the end tokens of `match`. `frequency_rank` orders the units of its lemma by example count. */
static void extract_match_features(ScoredMatch *scored, const LexiconMatch *match, const TaggerToken *first,
                                   const TaggerToken *last, size_t frequency_rank)
{
    const LexiconEntry *entry = match->entry;
    const TaggerToken *previous_head = find_previous_head(first), *next_head = find_next_head(last);
    uint64_t pos_tag = first->pos_tag, span_type = feature_combine(MIN(entry->word_count, 3), match->gap_length);
    uint64_t shape = feature_combine(first->shape, first[-1].shape == WORD_SHAPE_PADDING);
    /* Conjoined with the unit and with the frame; the first LEMMA_VALUE_COUNT also with the lemma. */
    uint64_t lexical_values[] = {
        0,
        pos_tag,
        shape,
        first[-1].word_hash,
        last[1].word_hash,
        first[-1].pos_tag,
        last[1].pos_tag,
        get_semantic_class(next_head),
        get_semantic_class(previous_head),
        feature_combine(last[1].pos_tag, last[2].pos_tag),
        span_type,
        entry->inflection,
        next_head->word_hash,
        previous_head->word_hash,
    };
    constexpr size_t LEMMA_VALUE_COUNT = 3;
    /* Conjoined with the unit's part of speech. */
    uint64_t general_values[] = {
        0,
        feature_combine(pos_tag, entry->inflection),
        shape,
        feature_combine(span_type, last->pos_tag),
        feature_combine(pos_tag, first[-1].pos_tag),
        feature_combine(pos_tag, last[1].pos_tag),
        feature_combine(feature_combine(first[-1].shape, first->shape), last[1].shape),
        first[-1].word_hash,
        last[1].word_hash,
        get_bit_width(entry->example_count),
        MIN(frequency_rank, 4),
    };
    /* FrameNet added the frequent senses of words before the rare ones, so a unit's id predicts its frequency. */
    uint64_t unit_id_values[] = {
        entry->unit_id / 500,
        (entry->unit_id + 250) / 500,
        feature_combine(entry->unit_id / 2000, entry->example_count > 0),
        feature_combine(entry->unit_id / 2000, entry->pos_hash),
    };
    static_assert(2 * G_N_ELEMENTS(lexical_values) + LEMMA_VALUE_COUNT + G_N_ELEMENTS(general_values) +
                      G_N_ELEMENTS(unit_id_values) <=
                  MAX_MATCH_FEATURES);
    scored->feature_count = 0;
    add_features(scored, entry->unit_hash, lexical_values, G_N_ELEMENTS(lexical_values));
    add_features(scored, entry->frame_hash, lexical_values, G_N_ELEMENTS(lexical_values));
    add_features(scored, entry->lemma_hash, lexical_values, LEMMA_VALUE_COUNT);
    add_features(scored, NAMESPACE_ANY_UNIT, unit_id_values, G_N_ELEMENTS(unit_id_values));
    add_features(scored, entry->pos_hash, general_values, G_N_ELEMENTS(general_values));
}

static void extract_no_target_features(ScoredMatch *scored, const TaggerToken *token)
{
    uint64_t values[] = {
        0,
        token->pos_tag,
        token[-1].word_hash,
        token[1].word_hash,
        token[-1].pos_tag,
        token[1].pos_tag,
        token[2].pos_tag,
    };
    scored->feature_count = 0;
    add_features(scored, token->word_hash, values, G_N_ELEMENTS(values));
    add_features(scored, NAMESPACE_ANY_WORD, values, G_N_ELEMENTS(values));
}

bool frame_scores_extract_features(FrameScores *scores, const TokenSequence *sequence, size_t first_index)
{
    scores->match_count = lexicon_find_matches(sequence, first_index, scores->matches);
    if (scores->match_count == 0)
        return false;
    const TaggerToken *first = &sequence->tokens[first_index];
    for (size_t i = 0; i < scores->match_count; i++) {
        const LexiconMatch *match = &scores->matches[i];
        size_t frequency_rank = 0;
        for (size_t j = 0; j < i; j++)
            frequency_rank += scores->matches[j].entry->lemma_hash == match->entry->lemma_hash;
        extract_match_features(&scores->scores[i], match, first, &sequence->tokens[match->last_token_index],
                               frequency_rank);
    }
    extract_no_target_features(&scores->scores[scores->match_count], first);
    return true;
}

/* Approximates e^x for x <= 0. The last bit of expf may differ between machines, and training would amplify that. */
static float approximate_exp(float x)
{
    float power = 1 + MAX(x, -30) / 256;
    for (int i = 0; i < 8; i++)
        power *= power;
    return power;
}

void frame_scores_compute_probabilities(FrameScores *scores, const float *weights)
{
    float logits[LEXICON_MAX_MATCHES + 1], max_logit = -G_MAXFLOAT, total = 0;
    for (size_t i = 0; i <= scores->match_count; i++) {
        const ScoredMatch *scored = &scores->scores[i];
        float logit = 0;
        for (size_t k = 0; k < scored->feature_count; k++)
            logit += weights[scored->features[k]];
        logits[i] = logit;
        max_logit = MAX(max_logit, logit);
    }
    for (size_t i = 0; i <= scores->match_count; i++) {
        scores->scores[i].probability = approximate_exp(logits[i] - max_logit);
        total += scores->scores[i].probability;
    }
    for (size_t i = 0; i <= scores->match_count; i++)
        scores->scores[i].probability /= total;
}

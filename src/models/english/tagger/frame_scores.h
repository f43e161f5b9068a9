/* A log-linear model of which lexical unit, if any, starts at a token, given its context. */
#pragma once

#include "models/english/tagger/lexicon.h"

constexpr size_t FRAME_FEATURE_HASH_BITS = 21;
constexpr size_t FRAME_WEIGHT_COUNT = 1 << FRAME_FEATURE_HASH_BITS;
constexpr size_t MAX_MATCH_FEATURES = 46;

typedef struct ScoredMatch {
    uint32_t features[MAX_MATCH_FEATURES]; /* indices in the weights */
    size_t feature_count;
    float probability;
} ScoredMatch;

/* The alternatives at one token: scores[i] belongs to matches[i], and scores[match_count] to "no target". */
typedef struct FrameScores {
    LexiconMatch matches[LEXICON_MAX_MATCHES];
    ScoredMatch scores[LEXICON_MAX_MATCHES + 1];
    size_t match_count;
} FrameScores;

/* Sets the matches at token `first_index` of `sequence`, whose tokens have POS tags, and the features of each
   alternative. Returns false if there is no match. */
bool frame_scores_extract_features(FrameScores *scores, const TokenSequence *sequence, size_t first_index);
/* Sets the probability of each alternative from its features.   weights: (FRAME_WEIGHT_COUNT) */
void frame_scores_compute_probabilities(FrameScores *scores, const float *weights);

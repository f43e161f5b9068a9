/* Features for the parser's two classifiers: whether a bunsetsu starts at a word (chunking), and whether one bunsetsu
   depends on another (head finding). Each feature is a conjunction of tags, hashed to a weight index. Stored parsers
   depend on the exact hash values. */
#pragma once

#include "models/japanese/syntax/mecab_tagger.h"

/* The widths of the weight indices. */
constexpr unsigned CHUNK_FEATURE_BITS = 17;
constexpr unsigned HEAD_FEATURE_BITS = 19;
constexpr size_t MAX_PARSER_FEATURES = 160;

/* The active binary features of one decision. */
typedef struct ParserFeatures {
    size_t index_count;
    uint32_t weight_indices[MAX_PARSER_FEATURES];
} ParserFeatures;

/* The hashed tags of the words and bunsetsu of one sentence. */
typedef struct SentenceTags SentenceTags;

SentenceTags *sentence_tags_new();
void sentence_tags_free(SentenceTags *tags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SentenceTags, sentence_tags_free)

/* Starts a sentence with the words of `tree`, which `tagger` has tagged. */
void sentence_tags_set_words(SentenceTags *tags, const MecabTagger *tagger, const DependencyTree *tree);
/* Adds the bunsetsu of `tree`, without arcs. Requires sentence_tags_set_words for the same tree. */
void sentence_tags_set_bunsetsu(SentenceTags *tags, const DependencyTree *tree);
/* Records an arc between two bunsetsu, which the features of later decisions use. */
void sentence_tags_add_arc(SentenceTags *tags, size_t dependent_index, size_t head_index);

/* Sets `features` for "a bunsetsu starts at `word_index`", which must be at least 1. */
void parser_features_extract_chunk(const SentenceTags *tags, size_t word_index, ParserFeatures *features);
/* Sets `features` for "bunsetsu `dependent_index` depends on `head_index`". `pending_index` is the nearest earlier
   bunsetsu that has no head yet, or negative if there is none. */
void parser_features_extract_head(const SentenceTags *tags, int32_t pending_index, size_t dependent_index,
                                  size_t head_index, ParserFeatures *features);

/* Converts text to packed trees, using the first source that is available. */
#pragma once

#include "models/japanese/syntax/dependency_parser.h"
#include "models/japanese/syntax/tree_lookup.h"

/* Owns its members. The sources are tried in this order, and any of them may be nullptr. */
typedef struct SentenceAnalyser {
    TreeLookup *lookup;       /* the user's trees */
    DependencyParser *parser; /* borrows `tagger` */
    MecabTagger *tagger;      /* for models that use only words: puts each sentence into a single bunsetsu */
    DependencyTree *scratch_tree;
} SentenceAnalyser;

/* Returns an analyser without sources, which the caller sets. The caller frees it. */
SentenceAnalyser *sentence_analyser_new();
void sentence_analyser_free(SentenceAnalyser *analyser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SentenceAnalyser, sentence_analyser_free)

/* Appends `sentence`, which comes from japanese_text_split_sentences, to the current span of `builder`. */
[[nodiscard]] Status sentence_analyser_add_sentence(SentenceAnalyser *analyser, const char *sentence,
                                                    PackedTreesBuilder *builder, Error *err);
/* Appends all sentences of `text` to `builder` as one span. An input error if `text` has no word or is longer than
   MAX_JAPANESE_TEXT_BYTES. */
[[nodiscard]] Status sentence_analyser_add_span(SentenceAnalyser *analyser, const char *text,
                                                PackedTreesBuilder *builder, Error *err);

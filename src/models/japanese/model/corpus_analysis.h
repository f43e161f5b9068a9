/* Segments and parses the pairs and the unlabelled text of a training run. That takes long, so the result is cached
   between runs. */
#pragma once

#include "models/japanese/syntax/sentence_analyser.h"
#include "models/training/input_context.h"

typedef enum AnalysisMode : uint8_t {
    ANALYSIS_WORDS,
    ANALYSIS_TREES,
    ANALYSIS_TREES_FOR_FOLDS, /* the unlabelled text excludes every pair, not only dev and test */
} AnalysisMode;

/* Sets `*arrays`, which the caller frees, to the analysis of the corpus of `context`, records the inputs in `context`,
   and sets `*id` to the hash of the result. Error messages specify `component_name`. The arrays are:
     trees/arguments/, trees/unlabelled/  for packed_trees_load
     stored/                              for the results file: vocabulary, corpus_words and the parser's arrays */
[[nodiscard]] Status corpus_analysis_compute(InputContext *context, const char *component_name, AnalysisMode mode,
                                             ArrayMap **arrays, ContentId *id, Error *err);

/* Opens the lookup and the tagger of `analyser`, and adds the user's trees to `counts`. With `trees` and no `treebank`,
   MeCab is not required. */
[[nodiscard]] Status corpus_analysis_open_sources(const InputContext *context, SentenceAnalyser *analyser,
                                                  TreeCounts *counts, Error *err);
/* Appends both arguments of each pair of `corpus` to `builder`, as one span each. */
[[nodiscard]] Status corpus_analysis_add_arguments(const Corpus *corpus, SentenceAnalyser *analyser,
                                                   PackedTreesBuilder *builder, Error *err);

/* Bunsetsu chunking and head finding with two linear classifiers trained on a treebank. Heads are found in one pass
   with a stack (Sassano 2004), so parsing takes linear time and every tree is well-formed. */
#pragma once

#include "core/base/array_map.h"
#include "models/japanese/syntax/treebank.h"

typedef struct DependencyParser DependencyParser;

/* Trains on the train split of `treebank_path`. Adds PREFIX/dictionary (the tag set of `tagger`), PREFIX/chunk_weights
   and PREFIX/head_weights to `arrays`, and appends the tree counts to `summary`, without a line break. */
[[nodiscard]] Status dependency_parser_train(const char *treebank_path, MecabTagger *tagger, ArrayMap *arrays,
                                             const char *prefix, GString *summary, Error *err);
/* Whether `arrays` contains any array of a parser under `prefix`. */
bool dependency_parser_is_stored(const ArrayMap *arrays, const char *prefix);
/* Loads the parser that dependency_parser_train stored under `prefix`. Borrows the weights in `arrays`, and `tagger`.
   An input error if the arrays are invalid or `tagger` has another tag set. The caller frees `*parser`. */
[[nodiscard]] Status dependency_parser_load(ArrayMap *arrays, const char *prefix, MecabTagger *tagger,
                                            DependencyParser **parser, Error *err);
void dependency_parser_free(DependencyParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DependencyParser, dependency_parser_free)

/* Replaces the contents of `tree` with the parse of the sentence `text` (`length` bytes). The words point into it. */
[[nodiscard]] Status dependency_parser_parse_sentence(DependencyParser *parser, const char *text, size_t length,
                                                      DependencyTree *tree, Error *err);
/* Sets the heads of all but the last bunsetsu of `tree`, whose words must come from the parser's tagger. */
void dependency_parser_find_heads(DependencyParser *parser, DependencyTree *tree);

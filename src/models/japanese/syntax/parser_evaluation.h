/* The parser's agreement with gold trees. The last bunsetsu of a sentence has no head, so it contributes no arc. */
#pragma once

#include "math/stats/metrics.h"
#include "models/japanese/syntax/dependency_parser.h"

typedef struct ParserEvaluation {
    /* Given the gold bunsetsu. */
    size_t arc_count;
    size_t correct_arc_count;
    size_t adjacent_arc_count; /* gold arcs to the next bunsetsu: the score of a trivial baseline */

    /* From raw text. */
    ClassCounts chunks; /* a bunsetsu is correct if both of its boundaries are */
    ClassCounts arcs;   /* an arc is correct if it joins two correct bunsetsu as the gold tree does */
} ParserEvaluation;

/* Sets `evaluation` to the counts of `parser` on `treebank`. `tagger` must be the parser's. */
[[nodiscard]] Status parser_evaluation_compute(DependencyParser *parser, MecabTagger *tagger, const Treebank *treebank,
                                               ParserEvaluation *evaluation, Error *err);

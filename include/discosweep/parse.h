/* Segments, tokenises and parses Japanese text, as the Japanese models do. */
#ifndef DISCOSWEEP_PARSE_H
#define DISCOSWEEP_PARSE_H

#include <stdio.h>

#include "discosweep/error.h"

typedef struct DiscosweepParsing {
    const char *text;       /* the path of dialogues, plain text or a pair table */
    const char *format;     /* "sentences" or "words", one sentence per line; or "trees", as a CaboCha lattice */
    const char *treebank;   /* the parser's training data; required only for "trees" */
    const char *without;    /* a pair table whose dev and test dialogues are excluded, or NULL */
    const char *dictionary; /* a MeCab dictionary directory, or NULL for Debian's JUMAN dictionary */
} DiscosweepParsing;

/* Writes parsing->text to `out` in parsing->format. */
DiscosweepStatus discosweep_parse(const DiscosweepParsing *parsing, FILE *out, DiscosweepError *err);
/* The same, excluding every dialogue that has a pair, of any split, in the pair tables `pair_paths` (NULL-terminated).
   parsing->without must be NULL. */
DiscosweepStatus discosweep_parse_without_pairs(const DiscosweepParsing *parsing, const char *const *pair_paths,
                                                FILE *out, DiscosweepError *err);
/* Repairs the KNP, CaboCha or GiNZA trees at the path `trees`, and writes them to `out` as a CaboCha lattice. */
DiscosweepStatus discosweep_repair_trees(const char *trees, FILE *out, DiscosweepError *err);
/* Trains the parser on parsing->treebank, and writes its scores on `split` ("dev" or "test") to `out`. */
DiscosweepStatus discosweep_evaluate_parser(const DiscosweepParsing *parsing, const char *split, FILE *out,
                                            DiscosweepError *err);

#endif

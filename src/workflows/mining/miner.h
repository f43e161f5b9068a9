/* Mines pseudo-implicit pairs: two sentences or clauses joined by a connective, which gives the label and is removed.
 */
#pragma once

#include <stdio.h>

#include "data/corpus/corpus.h"
#include "workflows/mining/connective.h"

typedef struct MiningOptions {
    const char *text_path;        /* the dialogues: a file, a directory, or "-" for standard input */
    const char *connectives_path; /* a table of connectives; nullptr for the built-in table of `language` */
    const char *dictionary_path;  /* a MeCab dictionary; nullptr for the default */
    Language language;
    bool mines_clauses;                 /* also split a sentence at a connective that joins two clauses */
    Split output_split;                 /* the only split to write; SPLIT_NONE for all */
    double dev_fraction, test_fraction; /* of the dialogues */
} MiningOptions;

/* Writes the pair table to `out` and logs its counts as notices. Writes nothing on an error. */
[[nodiscard]] Status miner_extract_pairs(const MiningOptions *options, FILE *out, Error *err);

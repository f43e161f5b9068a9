/* Extracts pair tables from unlabelled text. Each pair is labelled by its connective, which is then removed. */
#ifndef DISCOSWEEP_MINE_H
#define DISCOSWEEP_MINE_H

#include <stdbool.h>
#include <stdio.h>

#include "discosweep/error.h"

typedef struct DiscosweepMining {
    const char *text;        /* dialogues or plain text: a file, a directory, or "-" for standard input */
    const char *language;    /* "ja" or "en" */
    const char *connectives; /* a connective table, or NULL for the built-in one */
    const char *dictionary;  /* a MeCab dictionary directory, or NULL for Debian's JUMAN dictionary */
    const char *split;       /* "train", "dev" or "test" to write only that split, or NULL */
    bool clauses;            /* also split sentences into two clauses */
    double dev, test;        /* the fractions of dialogues in those splits */
} DiscosweepMining;

/* Writes the pair table that `options` specifies to `out`. */
DiscosweepStatus discosweep_mine(const DiscosweepMining *options, FILE *out, DiscosweepError *err);
/* Writes the built-in connective table of `language` ("ja" or "en") to `out`. */
DiscosweepStatus discosweep_connectives(const char *language, FILE *out, DiscosweepError *err);

#endif

/* Error analysis: the test pairs that a model gets right or wrong. */
#ifndef DISCOSWEEP_ANALYSE_H
#define DISCOSWEEP_ANALYSE_H

#include <stdio.h>

#include "discosweep/error.h"

/* Any member but `results` may be NULL, though not both `correct` and `incorrect`. */
typedef struct DiscosweepErrors {
    const char *results;
    const char *correct, *incorrect; /* "MODEL" or "MODEL:KEY=VALUE,..." */
    const char *relation;
    const char *corpus, *test_corpus; /* entries of `corpora:`: the one trained on, and the one tested on */
    const char *pairs;                /* the current path of the test corpus, if it has moved */
    const char *format;               /* "tsv", the default, or a format of discosweep_report */
} DiscosweepErrors;

/* Writes to `out` the test pairs that more than half the seeds of `correct` get right, and more than half the seeds of
   `incorrect` get wrong. Reads their text from the corpus, which must be unchanged since the run. */
DiscosweepStatus discosweep_errors(const DiscosweepErrors *options, FILE *out, DiscosweepError *err);

#endif

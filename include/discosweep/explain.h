/* Analyses of the attention weights and frame vectors of the frame models in a results file. */
#ifndef DISCOSWEEP_EXPLAIN_H
#define DISCOSWEEP_EXPLAIN_H

#include "discosweep/predict.h"

/* Each string has the syntax of its command-line option, and NULL selects the default. A topic rejects a member that it
   does not use. */
typedef struct DiscosweepExplain {
    const char *topic; /* paper (the default), pair, neighbours, attention, occurrence, transe or vectors */
    DiscosweepChoice choice;
    const char *format;    /* text, markdown, latex, csv or json; for vectors, text or binary */
    DiscosweepPair pair;   /* the id of a pair in the training corpus, or the text and optional frames of a new pair */
    const char *frame;     /* a frame name, or all */
    const char *word;      /* the query word for nearest neighbours */
    const char *link;      /* a frame relation such as Precedes, or any, or each */
    const char *parent_in; /* arg1, arg2 or either */
    const char *top;       /* the number of frame pairs to show, or of nearest neighbours */
} DiscosweepExplain;

/* Writes the analysis `options` of the file `results` to `out`. Writes nothing on failure. The caller checks `out` with
   ferror. */
DiscosweepStatus discosweep_explain(const char *results, const DiscosweepExplain *options, FILE *out,
                                    DiscosweepError *err);

#endif

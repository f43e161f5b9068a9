/* Scores and tests prediction tables on a corpus, without a sweep and without training. */
#ifndef DISCOSWEEP_EVALUATE_H
#define DISCOSWEEP_EVALUATE_H

#include <stdio.h>

#include "discosweep/results.h"

/* Only `corpus` and `tables` are required. */
typedef struct DiscosweepEvaluate {
    const char *corpus;           /* a corpus, or a sweep file (.yaml or .yml) that specifies corpora and folds */
    const char *const *overrides; /* NULL-terminated "KEY=VALUE" for keys of a sweep file, such as "folds=10" */
    const char *const *tables;    /* NULL-terminated paths, as in DiscosweepImport */
    /* The values for tables without that column. By default a table is seed 1 of a system named after its file. */
    const char *system, *relation, *seed, *corpus_name;
    const char *results; /* a results file to create */
    DiscosweepReportOptions report;
} DiscosweepEvaluate;

/* Writes the report to `out`. The default threshold is 0.5 if some binary probabilities have no dev rows. */
DiscosweepStatus discosweep_evaluate(const DiscosweepEvaluate *options, FILE *out, DiscosweepError *err);
/* As discosweep_import_template, for the `corpus` and `overrides` of `options`. */
DiscosweepStatus discosweep_evaluate_template(const DiscosweepEvaluate *options, FILE *out, DiscosweepError *err);

#endif

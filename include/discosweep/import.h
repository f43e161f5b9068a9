/* Adds the predictions of an external model to a results file, where they are tested like those of any other model. */
#ifndef DISCOSWEEP_IMPORT_H
#define DISCOSWEEP_IMPORT_H

#include <stdio.h>

#include "discosweep/error.h"

typedef struct DiscosweepImport {
    const char *results;
    /* NULL-terminated paths. Each table has the columns system, relation, seed, id and probability, and also fold if
       the results have folds. */
    const char *const *tables;
    const char *system, *relation, *seed; /* the value for tables without that column, or NULL */
    FILE *report;                         /* receives the report; may be NULL */
    const char *corpus;                   /* with corpora:, the value for tables without that column, or NULL */
} DiscosweepImport;

/* Imports the tables of `options`. New seeds and relations extend a system. Different predictions for an existing seed
   replace all of the system's seeds for that relation; the old jobs remain in the file, unplanned. */
DiscosweepStatus discosweep_import(const DiscosweepImport *options, DiscosweepError *err);
/* Writes to `out` the rows that one run must score for the results at `path`: the id and split of each dev and test
   pair, in each fold. */
DiscosweepStatus discosweep_import_template(const char *path, FILE *out, DiscosweepError *err);

#endif

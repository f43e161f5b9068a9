/* The status, report and merging of results files. Each function also reads the unmerged part files of a run. */
#ifndef DISCOSWEEP_RESULTS_H
#define DISCOSWEEP_RESULTS_H

#include <stdio.h>

#include "discosweep/error.h"

/* Writes to `out` the numbers of finished, running, failed and remaining jobs of the results at `path`, and the reason
   for each failure. */
DiscosweepStatus discosweep_status(const char *path, FILE *out, DiscosweepError *err);

/* Each string has the syntax of its command-line option. NULL selects the sweep file's value, or for `format`, text. */
typedef struct DiscosweepReport {
    const char *format;     /* text, markdown, latex, html, csv or json */
    const char *compare[2]; /* "MODEL", "MODEL:KEY=VALUE,..." or "chance" */
    const char *test, *correction;
    const char *alpha;  /* such as "0.01" */
    const char *margin; /* such as "2%" */
} DiscosweepReport;

/* Computes the tests from the predictions stored in `results`, without training, and writes the report to `out`.
   `report` may be NULL. */
DiscosweepStatus discosweep_report(const char *results, const DiscosweepReport *report, FILE *out,
                                   DiscosweepError *err);

/* DiscosweepReport with further options, which have the same conventions. */
typedef struct DiscosweepReportOptions {
    DiscosweepReport report;
    const char *threshold; /* "dev", or a number such as "0.5" */
    const char *metric;    /* "macro_f1" or "accuracy" */
    const char *table;     /* the only table to write, such as "main" */
    const char *baseline;  /* the system that all others are also compared with; excludes report.compare */
} DiscosweepReportOptions;

/* As discosweep_report. */
DiscosweepStatus discosweep_report_with_options(const char *results, const DiscosweepReportOptions *options, FILE *out,
                                                DiscosweepError *err);

/* Merges the shards or runs `inputs` (NULL-terminated) into the file `out`, keeping its jobs, and computes the tests
   again. `keep_weights` is "all", "best" or "none"; NULL applies each job's own policy. The report is written to
   `report` unless that is NULL. The signals that stop a run also stop a merge. */
DiscosweepStatus discosweep_merge(const char *out, const char *const *inputs, const char *keep_weights, FILE *report,
                                  DiscosweepError *err);
/* As discosweep_merge, which writes one self-contained file, but hard-links the inputs' weight files into the directory
   OUT.weights. It copies those that are on another file system. */
DiscosweepStatus discosweep_merge_linking_weights(const char *out, const char *const *inputs, const char *keep_weights,
                                                  FILE *report, DiscosweepError *err);

#endif

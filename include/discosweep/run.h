/* Runs a sweep. */
#ifndef DISCOSWEEP_RUN_H
#define DISCOSWEEP_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "discosweep/error.h"

/* Only `sweep` is required; zero selects the default of every other member. */
typedef struct DiscosweepRun {
    const char *sweep;            /* the path of the sweep file */
    const char *out;              /* the results file; default: SWEEP.h5 in the working directory */
    const char *const *overrides; /* "KEY=VALUE" strings, NULL-terminated */
    size_t workers;               /* on this rank; default: 1 under an MPI launcher, else one per available core */
    size_t shard, shards;         /* if `shards` > 0, run only shard `shard` (from 0), and compute no tests */
    const char *base;             /* for a shard: a results file, which may not exist, whose jobs are skipped */
    bool dry_run;                 /* validate the inputs and estimate jobs, memory and disk; write no file */
    bool progress_bar;            /* draw a bar on standard error instead of reporting progress in notices */
    FILE *report;                 /* receives the report or the output of a dry run; may be NULL */
} DiscosweepRun;

/* Runs the jobs that the results file does not contain, then computes the tests. Returns DISCOSWEEP_FAILED if any job
   failed.

   Under an MPI launcher every rank calls this, and all return the same status. It forks, so call it before starting
   threads and before MPI_Init; it initialises MPI itself, and finalises it at exit. While it runs, SIGUSR1, SIGTERM,
   SIGINT and SIGHUP request an orderly stop. */
DiscosweepStatus discosweep_run(const DiscosweepRun *options, DiscosweepError *err);

/* Every rank calls this instead of discosweep_run if the arguments are invalid, with the message in `err`. Returns
   DISCOSWEEP_BAD_INPUT, and clears the message on all ranks but one, so that it is printed once. */
DiscosweepStatus discosweep_refuse_run(DiscosweepError *err);

/* Returns the help text of every key of a sweep file, with its default. The caller releases it with free. */
char *discosweep_describe_settings(void);

/* OpenBLAS selects its kernel before `main`, and falls back to a slow one on a processor newer than the library.
   Returns the value of OPENBLAS_CORETYPE that is faster on this processor, as a static string, or NULL if there is
   none. */
const char *discosweep_faster_blas_kernel(void);

#endif

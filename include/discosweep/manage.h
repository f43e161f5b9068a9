/* Monitors a run, and edits a results file without training. */
#ifndef DISCOSWEEP_MANAGE_H
#define DISCOSWEEP_MANAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "discosweep/error.h"

/* As discosweep_status, and also writes the time left and each running job's settings, host, elapsed time, last metrics
   and log. */
DiscosweepStatus discosweep_status_jobs(const char *path, FILE *out, DiscosweepError *err);

/* Each edit replaces the results file atomically and computes the tests again. It returns DISCOSWEEP_BAD_INPUT while a
   run is in progress, and for a shard. */
typedef struct DiscosweepEdit {
    const char *results;
    bool dry_run; /* describe the edit, and change no file */
    FILE *out;    /* receives the description; may be NULL */
} DiscosweepEdit;

/* Deletes the jobs of `models` (NULL-terminated), with their weights, output directories, checkpoints and logs, and the
   shared artifacts that no other job uses. The analysis history still lists a model that has had a verdict. */
DiscosweepStatus discosweep_remove(const DiscosweepEdit *edit, const char *const *models, DiscosweepError *err);
/* Renames the imported system `old_name`, as if it had been imported as `new_name`. */
DiscosweepStatus discosweep_rename(const DiscosweepEdit *edit, const char *old_name, const char *new_name,
                                   DiscosweepError *err);
/* Deletes the jobs that the latest sweep does not include, as discosweep_remove does, and the weights that
   `keep_weights` excludes. That is "all", "best" or "none"; NULL applies each job's own policy. */
DiscosweepStatus discosweep_prune(const DiscosweepEdit *edit, const char *keep_weights, DiscosweepError *err);

#endif

/* The output of `status --jobs`. */
#pragma once

#include <stdio.h>

#include "results/store/lock.h"
#include "results/store/result_store.h"

/* Writes to `out` the time left, and the settings, host, elapsed time, last metrics and log of each running task. */
void running_jobs_write(const ResultStore *store, const LockStatus *lock_status, FILE *out);

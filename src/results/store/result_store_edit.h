/* Changes to a store in memory, which write no part file: result_store_commit applies all of them atomically. */
#pragma once

#include "results/store/result_store.h"

/* Returns an empty store that has no file and cannot be committed. Messages call it `name`. The caller frees it. */
ResultStore *result_store_new_in_memory(const char *name);

/* Adds `job`, which `store` does not have yet. Takes ownership of `job` and of its `arrays`. */
void result_store_add_job(ResultStore *store, JobResult *job, ArrayMap *arrays);
/* Removes the failure of the job `id`, if it has one. */
void result_store_remove_failure(ResultStore *store, JobId id);
/* Returns the interned ids of the shared inputs and artifacts, in a new array. */
GPtrArray *result_store_list_shared_ids(const ResultStore *store);
/* Removes the shared input or artifact `id`. The commit deletes its weight file. */
void result_store_remove_shared(ResultStore *store, ContentId id);
/* Makes the commit release the space of what was removed. A self-contained file remains self-contained. */
void result_store_request_compaction(ResultStore *store);

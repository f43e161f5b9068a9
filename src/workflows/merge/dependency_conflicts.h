/* Rejects a merge that would pool jobs of one program that read different versions of a file. */
#pragma once

#include "results/store/result_store.h"

/* Checks the jobs that both `store` and `source` have, of which a merge keeps one. Only those whose ids are keys of the
   set `planned_ids` count; the others are stale in `source`. */
[[nodiscard]] Status dependency_conflicts_check_duplicates(ResultStore *store, ResultStore *source,
                                                           GHashTable *planned_ids, Error *err);
/* Checks the finished jobs of the merged `store` whose ids are keys of `planned_ids`. */
[[nodiscard]] Status dependency_conflicts_check_jobs(ResultStore *store, GHashTable *planned_ids, Error *err);

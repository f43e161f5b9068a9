/* Merges the SweepRecords of several stores into that of the output store, in memory. */
#pragma once

#include "results/store/result_store.h"

typedef struct SweepMerger SweepMerger;

/* Borrows the output `store`. If that is new, error messages name `first_input_path` as the earlier results. */
SweepMerger *sweep_merger_new(ResultStore *store, const char *first_input_path);
void sweep_merger_free(SweepMerger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepMerger, sweep_merger_free)

/* Adds the inputs, data options, declarations and plan of `source`, and rejects any that conflict with earlier ones.
   Empties the plan of `source`, and renames its word vectors to the names that the output has for the same content. */
[[nodiscard]] Status sweep_merger_add_tables(SweepMerger *merger, ResultStore *source, Error *err);
/* Replaces the output's metadata by that of `source`, with a notice for each test option that changes. Moves the
   examples of `source` to the output if it has tables that the output does not. */
void sweep_merger_add_description(SweepMerger *merger, ResultStore *source);
/* Stores the merged plan in the output, and marks that as a complete sweep. Shards contain the plan of their entire
   sweep, which replaces the output's plan as a run's would; other inputs extend it, unless it is stale. Rejects jobs
   that read different versions of a file. Call it once, last. */
[[nodiscard]] Status sweep_merger_update_plan(SweepMerger *merger, Error *err);

/* A sweep whose inputs have been read and validated, and whose jobs have been listed. */
#pragma once

#include "engine/plan/prepared_corpus.h"

/* Owns all its members. */
typedef struct PreparedSweep {
    SweepConfig *config;
    GPtrArray *corpora; /* PreparedCorpus: those that are trained or tested on; one without `corpora:` */
    /* The inputs and summaries of all corpora; it has no dataset. Its shared_data is all that a worker requires: the
       scope of each corpus and target (corpus_scope.h), and the registry's declarations as the table PATH_DECLARED. */
    InputContext *context;
    Plan *plan;
} PreparedSweep;

/* Prepares the sweep `config`, and takes ownership of `config` even on failure. `stored_inputs` (InputRecord) are those
   of the results file that the sweep adds to, and are borrowed. The caller frees `*sweep`. */
[[nodiscard]] Status prepared_sweep_create(SweepConfig *config, const GPtrArray *stored_inputs, PreparedSweep **sweep,
                                           Error *err);
void prepared_sweep_free(PreparedSweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PreparedSweep, prepared_sweep_free)

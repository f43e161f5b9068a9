/* The `evaluate` command: builds results from corpora and prediction tables alone. */
#pragma once

#include "discosweep/evaluate.h"
#include "engine/plan/prepared_sweep.h"
#include "workflows/importer/import_corpus.h"

/* Owns all its members. */
typedef struct Evaluator {
    ModelRegistry *sweep_registry;  /* with the components that the sweep file declares */
    ModelRegistry *system_registry; /* with the systems of the tables */
    PreparedSweep *sweep;           /* only its config and corpora are set */
    ResultStore *store;             /* in memory, or the locked new file */
    ImportCorpora corpora;
} Evaluator;

/* Reads the corpora of `options` into the zero-initialised `evaluator`, which the caller clears even after an error. */
[[nodiscard]] Status evaluator_open(Evaluator *evaluator, const DiscosweepEvaluate *options,
                                    const ModelRegistry *builtin_registry, Error *err);
void evaluator_clear(Evaluator *evaluator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evaluator, evaluator_clear)

/* Adds the jobs of options->tables to the store in memory. If its threshold rule is unset and a job has no dev
   predictions to select one on, sets it to 0.5. */
[[nodiscard]] Status evaluator_add_tables(Evaluator *evaluator, const DiscosweepEvaluate *options, Error *err);

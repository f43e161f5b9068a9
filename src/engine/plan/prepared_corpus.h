/* One corpus of a sweep, with the inputs that the components have read for it. */
#pragma once

#include "engine/plan/plan.h"

typedef struct PreparedCorpus {
    SweepConfig *config;      /* borrowed: the sweep on only this corpus */
    GPtrArray *stored_inputs; /* InputRecord: those of the results file for this corpus */
    InputContext *context;    /* its dataset is the corpus */
    ArrayMap *examples;       /* as SweepRecord.examples */
    GPtrArray *targets;       /* TransferTarget: one for each corpus under `test_on` */
} PreparedCorpus;

/* Reads the corpus of `config`. `stored_inputs` (InputRecord) are those of all corpora of the results file. A corpus
   that `is_target` of another may lack splits. The caller frees `*corpus`. */
[[nodiscard]] Status prepared_corpus_read(SweepConfig *config, const GPtrArray *stored_inputs, bool is_target,
                                          PreparedCorpus **corpus, Error *err);
void prepared_corpus_free(PreparedCorpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PreparedCorpus, prepared_corpus_free)

/* Returns whether the sweep trains on `corpus`. */
bool prepared_corpus_is_trained(const PreparedCorpus *corpus);

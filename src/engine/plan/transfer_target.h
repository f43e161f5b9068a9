/* A corpus under `test_on`, prepared for the models of one training corpus. */
#pragma once

#include "engine/plan/prepared_corpus.h"

typedef struct TransferTarget {
    const char *name;
    size_t test_pair_count;
    Corpus *corpus;          /* a copy that borrows the target's strings, since a component may tag its pairs */
    GPtrArray *data_options; /* DataOption */
    InputContext *context;   /* its shared_data is the transfer scope */
} TransferTarget;

/* Adds `target` to source->targets, and the ids of its test pairs that overlap `source` to source->examples. Rejects
   classes that do not match, and a target with too few other pairs to score. Requires relations_resolve_axis, and that
   no component has prepared `target`. */
[[nodiscard]] Status transfer_target_add(PreparedCorpus *source, const PreparedCorpus *target, Error *err);
void transfer_target_free(TransferTarget *target);

/* Restores the components of each configuration of `plan`, the plan of `source`, for the pairs of `target`.
   `persistent_cache` is as in InputContext. */
[[nodiscard]] Status transfer_target_restore_models(TransferTarget *target, PreparedCorpus *source, const Plan *plan,
                                                    GData **persistent_cache, Error *err);

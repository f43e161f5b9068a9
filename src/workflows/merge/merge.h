/* The `merge` command: combines shards or separate runs into one results file. */
#pragma once

#include <stdio.h>

#include "core/schema/keep_weights.h"
#include "models/training/model_registry.h"

typedef struct MergeOptions {
    const char *output_path;     /* results that are already there are kept */
    StringList input_paths;      /* not empty */
    KeepWeights keep_weights;    /* KEEP_WEIGHTS_UNSET applies each job's own policy */
    bool should_link_weights;    /* otherwise the output is self-contained */
    bool (*is_stop_requested)(); /* as for result_store_commit */
    FILE *report_stream;         /* may be nullptr */
} MergeOptions;

/* Merges the inputs of `options` into its output, computes the tests and prints the report. `registry` supplies the
   built-in models. Rejects inputs that were trained on different data, folds or model revisions. */
[[nodiscard]] Status merge_results(const MergeOptions *options, const ModelRegistry *registry, Error *err);

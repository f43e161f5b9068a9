/* A sweep file, parsed and validated as far as that is possible without reading its data. */
#pragma once

#include "core/schema/sweep_metadata.h"
#include "engine/config/axis.h"
#include "models/training/model_registry.h"

typedef enum CorpusRole : uint8_t {
    CORPUS_TRAINED,
    CORPUS_TRAINED_IF_POSSIBLE, /* unless it has no training pairs; the sweep has no axis `corpus` */
    CORPUS_TESTED_ONLY,
} CorpusRole;

typedef struct SweepConfig {
    const char *path;
    ModelRegistry *registry; /* borrowed */
    GPtrArray *data_options; /* DataOption: SWEEP_PATH_OPTION, and the keys under `data:` except corpus options */
    Row *corpus_options;     /* as CorpusSource.options */
    Row *setting_locations;  /* as InputContext.setting_locations */
    GPtrArray *axes;         /* Axis: one for each setting of the registry, in its order */
    SweepMetadata *metadata; /* only the members that sweep_config_copy_metadata copies are set */
    bool is_for_evaluation;  /* see sweep_file_read_for_evaluation */

    /* SweepConfig: for each entry of `corpora:`, the sweep on only that corpus. Empty without that key. */
    GPtrArray *corpora;
    /* The members below are set in those elements. They share `metadata` and `setting_locations` with the sweep. */
    const char *corpus_name; /* "" in the sweep itself */
    StringList targets;      /* the names under `test_on` */
    const char *targets_location;
    CorpusRole role;
    /* An earlier training corpus has the same pairs, so job ids include the name. Set when the corpus is read. */
    bool has_duplicate_pairs;
} SweepConfig;

/* Reads the sweep file at `path` and applies `overrides`: "KEY=VALUE" strings, nullptr-terminated, or nullptr. Adds the
   components and settings that the file declares to `registry`. The caller frees `*config`. */
[[nodiscard]] Status sweep_config_read(const char *path, const char *const *overrides, ModelRegistry *registry,
                                       SweepConfig **config, Error *err);
void sweep_config_free(SweepConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepConfig, sweep_config_free)

/* Returns the element of config->corpora with this `name`, matched case-insensitively, or nullptr. */
SweepConfig *sweep_config_find_corpus(const SweepConfig *config, const char *name);
/* Returns the axis of the setting `name`, matched case-insensitively, or nullptr. */
Axis *sweep_config_find_axis(const SweepConfig *config, const char *name);
/* Returns the value of `folds`: 0 without cross-validation. */
size_t sweep_config_get_fold_count(const SweepConfig *config);
/* Returns the value of `fold_seed`: 0 without cross-validation. */
uint64_t sweep_config_get_fold_seed(const SweepConfig *config);
/* Returns "FILE:LINE" of the setting `name`, or the path of the file if the setting has its default value. */
const char *sweep_config_get_location(const SweepConfig *config, const char *name);
/* Returns whether the sweep samples configurations or races them. */
bool sweep_config_is_search(const SweepConfig *config);
/* Copies to `metadata` what the sweep file determines: sweep_file_text, overrides_text, group_by, comparisons, margin,
   alpha, threshold_rule, test_name, correction_name, keep_weights, time_limit_seconds, search_budget, is_racing,
   search_seed and max_seed_count. */
void sweep_config_copy_metadata(const SweepConfig *config, SweepMetadata *metadata);

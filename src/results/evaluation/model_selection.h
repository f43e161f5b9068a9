/* One system at the configuration with the highest mean dev score. With folds, each fold selects its own. */
#pragma once

#include "results/evaluation/run_index.h"

typedef struct ModelSelection {
    const System *system;
    Row *fixed_settings;                /* the axes that were excluded from the selection */
    const char *name;                   /* the model with those values; interned */
    size_t fold_count;                  /* 1 without folds */
    const ConfigurationRuns **selected; /* (fold_count); nullptr where no job has finished */
    size_t candidate_count;             /* the maximum over folds of the number of candidate configurations */
    size_t finalist_count;              /* the same, without those that racing dropped */
    SeedSet *planned_seeds;
    SeedSet *seeds;  /* those that finished in every fold */
    GPtrArray *jobs; /* borrowed JobResult: (seeds, fold_count) */
    /* (seeds, test examples); nullptr until prediction_cache_load_selection, and owned by that cache. */
    const uint8_t **predicted_classes;
} ModelSelection;

/* Selects among the `candidates` (ConfigurationRuns of `system`) that have every value of `required_settings`, which
   may be nullptr. Returns nullptr if there is no such candidate. The caller frees the result. */
ModelSelection *model_selection_new(const System *system, const GPtrArray *candidates, const Row *required_settings);
/* Frees `selection`. Accepts nullptr. */
void model_selection_free(ModelSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelSelection, model_selection_free)

/* Returns "frame_dim=50" or, if folds differ, "frame_dim=50 (7 folds); frame_dim=25 (3 folds)". Interned. */
const char *model_selection_format_settings(const ModelSelection *selection);
/* Returns the planned seeds that did not finish in every fold, as by seed_set_format_text. */
const char *model_selection_format_missing_seeds(const ModelSelection *selection);
/* Returns the dev F1 of the seed at `seed_index`, averaged over folds. */
double model_selection_compute_seed_dev_f1(const ModelSelection *selection, size_t seed_index);
/* Returns the mean of that over seeds, or NaN if there is no seed. */
double model_selection_compute_mean_dev_f1(const ModelSelection *selection);
/* Sets `counts` (class_count) to the test counts of the seed at `seed_index`. Requires predicted_classes. */
void model_selection_count_predictions(const ModelSelection *selection, size_t seed_index, ClassCounts *counts);
/* The same for the test examples i with is_included[i], or for all if `is_included` is nullptr. */
void model_selection_count_subset(const ModelSelection *selection, size_t seed_index, const bool *is_included,
                                  ClassCounts *counts);
/* Returns the seeds that all `selections` (selection_count, at least 1) finished. The caller frees them. */
SeedSet *model_selections_find_common_seeds(const ModelSelection *const *selections, size_t selection_count);

/* Returns the number of distinct runs of `selection`: that of its seeds, or at most 1 for a deterministic system. */
static inline size_t model_selection_get_run_count(const ModelSelection *selection)
{
    return selection->system->is_deterministic ? MIN(selection->seeds->len, 1) : selection->seeds->len;
}

/* Returns the job of the seed at `seed_index` in the fold `fold_index`. */
static inline const JobResult *model_selection_get_job(const ModelSelection *selection, size_t seed_index,
                                                       size_t fold_index)
{
    return selection->jobs->pdata[seed_index * selection->fold_count + fold_index];
}

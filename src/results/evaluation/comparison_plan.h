/* Which systems are compared, and which comparisons share a multiple-comparison correction. */
#pragma once

#include "results/evaluation/model_selection.h"

typedef enum ComparisonFamily : uint8_t {
    FAMILY_MODELS,  /* the comparisons that the sweep file declares, or the default ones */
    FAMILY_CLASSES, /* the same, on each class of `relation: all` */
    FAMILY_CHANCE,  /* each system against the random baseline */
    /* No Comparison has these; they are derived from those of FAMILY_MODELS (derived_scores.h). */
    FAMILY_POOLED,
    FAMILY_SLICES,
    FAMILY_CONTRASTS,
    FAMILY_COUNT,
} ComparisonFamily;

typedef struct Comparison {
    const ModelSelection *a, *b; /* `b` is nullptr for the random baseline */
    size_t scored_class;         /* a class index, or ALL_CLASSES */
    ComparisonFamily family;
    bool is_exploratory;      /* requested after the run; it is corrected as an additional member of its family */
    bool is_reported;         /* an unreported comparison still counts in the correction */
    bool is_against_baseline; /* B is the requested baseline */
} Comparison;

typedef struct ComparisonPlan {
    GPtrArray *selections; /* owned ModelSelection: one for each system, then those that a comparison restricted */
    GArray *comparisons;   /* Comparison */
} ComparisonPlan;

/* Sets `*plan` to the comparisons of `index`, which must outlive it. `requested_systems` is two ModelFilter texts, or
   two nullptr; if it specifies a pair, only that pair is reported. If only the first is nullptr, every system is also
   compared with the second. Returns STATUS_BAD_INPUT if a declared or requested comparison does not match two systems.
   The caller frees `*plan`. */
[[nodiscard]] Status comparison_plan_new(const EvaluationInput *input, const RunIndex *index,
                                         const char *const requested_systems[2], ComparisonPlan **plan, Error *err);
/* Frees `plan` and its selections. Accepts nullptr. */
void comparison_plan_free(ComparisonPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ComparisonPlan, comparison_plan_free)

/* Returns the number of comparisons of `plan` for which comparison_is_in_family is true. */
size_t comparison_plan_get_family_size(const ComparisonPlan *plan, ComparisonFamily family, bool include_exploratory);

/* Returns whether `comparison` belongs to `family`. An exploratory one does only if `include_exploratory`. */
static inline bool comparison_is_in_family(const Comparison *comparison, ComparisonFamily family,
                                           bool include_exploratory)
{
    return comparison->family == family && (include_exploratory || !comparison->is_exploratory);
}

/* Returns whether each system of `comparison` has a finished seed. */
static inline bool comparison_has_results(const Comparison *comparison)
{
    return comparison->a->seeds->len && (!comparison->b || comparison->b->seeds->len);
}

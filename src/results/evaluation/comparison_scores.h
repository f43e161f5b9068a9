/* Per-seed scores of two systems: the input of every hypothesis test. */
#pragma once

#include "math/stats/slice.h"
#include "results/evaluation/comparison_plan.h"

typedef struct ComparisonScores {
    const Comparison *comparison; /* if it is pooled, that on the first corpus */
    ComparisonFamily family;      /* that of `comparison`, unless it is pooled or on a slice */
    Runs paired_a, paired_b;      /* runs at the seeds that both systems finished */
    double *paired_differences;   /* score A - score B; length paired_a.run_count */
    double paired_means[2];       /* the mean scores of paired_a and paired_b */
    double *seed_scores[2];       /* of A and of B, at all their finished seeds */
    size_t seed_counts[2];        /* finished seeds of A and of B */
    TwoWayEstimate two_way_estimate;
    bool is_two_way_unpaired;      /* fewer than two seeds are common, and a system has others */
    const char *unpaired_seeds;    /* the planned seeds that a system did not finish, formatted; interned */
    const char *untestable_reason; /* a static clause that says why it gets no verdict, or nullptr */
    double *corpus_differences;    /* A - B on each corpus; nullptr unless it is pooled */
    size_t corpus_count;
    Row *columns; /* the columns of /tests that are further to, or differ from, those of `comparison` */
} ComparisonScores;

/* Requires prediction_cache_load_selection on comparison->a and comparison->b. The result borrows `comparison`; the
   caller frees it. */
ComparisonScores *comparison_scores_new(const Comparison *comparison);
/* The same for the statistic of `slice`. Only the two-way test applies to the result. */
ComparisonScores *comparison_scores_new_for_slice(const Comparison *comparison, Slice slice);
/* The same for each seed's mean over `comparisons` (corpus_count), which compare the same two models on different
   corpora. A system's seeds are those that it finished on every corpus. */
ComparisonScores *comparison_scores_new_pooled(const Comparison *const *comparisons, size_t corpus_count);
/* Frees `scores`. Accepts nullptr. */
void comparison_scores_free(ComparisonScores *scores);

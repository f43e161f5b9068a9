/* The two-way test, which treats both the seeds and the test documents as random samples. The symbols u, v, w, f, B and
   V are those of docs/statistics.md. */
#pragma once

#include "math/stats/difference_estimate.h"
#include "math/stats/runs.h"

/* Seeds are sufficient when B is at least this fraction of V. The standard error is then within 16% of its limit. */
constexpr double TARGET_DOCUMENT_VARIANCE_FRACTION = 0.75;

typedef struct TwoWayEstimate {
    double difference;                  /* A - B */
    VarianceComponent seeds[2];         /* u, as in DifferenceEstimate */
    VarianceComponent documents;        /* v: the jackknife variance of the mean over seeds */
    double interaction_variance;        /* w: that of the seed-by-document interaction, which u and v both contain */
    double fold_factor;                 /* f */
    double document_degrees_of_freedom; /* of v: m - 1 for one test set, and 0 if v is undefined */
} TwoWayEstimate;

/* A statistic of each run of one system. Both arrays are borrowed. */
typedef struct Jackknife {
    double *scores;        /* (run_count) */
    double *leave_one_out; /* (run_count, document_count): the same with each document omitted */
    size_t run_count, document_count;
} Jackknife;

/* Returns the estimate for `differences` (seed_count), each seed's A - B, and `leave_one_out` (seed_count,
   document_count), the same with each document omitted, which is overwritten. */
TwoWayEstimate two_way_estimate_paired(const double *differences, double *leave_one_out, size_t seed_count,
                                       size_t document_count, bool has_folds);
/* Returns the estimate for the statistics `a` and `b`, whose leave_one_out are overwritten. They have the same
   documents and, if `is_paired`, the same seeds. */
TwoWayEstimate two_way_estimate_from_jackknives(Jackknife a, Jackknife b, bool is_paired, bool has_folds);
/* Returns A - B with its variance components. `a` and `b` have the same test set. If `is_paired`, their runs i have the
   same seed. Also sets `a_scores` (a.run_count) and `b_scores` (b.run_count) to the runs' scores. */
TwoWayEstimate two_way_estimate_difference(Runs a, Runs b, bool is_paired, double *a_scores, double *b_scores);

/* Returns B: the variance that remains with any number of seeds. */
double two_way_compute_document_variance(TwoWayEstimate estimate);
/* Returns V - B: the variance that is inversely proportional to the number of seeds. */
double two_way_compute_seed_variance(TwoWayEstimate estimate);

/* Tests `estimate` against 0, and for equivalence if parameters.margin > 0. The statistic is t. */
TestResult two_way_run_test(TwoWayEstimate estimate, TestParameters parameters);

/* Returns the half-width of the 1 - `alpha` interval in the limit of infinitely many seeds. */
double two_way_compute_min_half_width(TwoWayEstimate estimate, double alpha);

/* Returns the required number of seeds, without reading estimate.difference. If parameters.margin > 0, that is as by
   sampling_distribution_find_seed_count. Otherwise it is the number that reaches the target precision, or NaN if B is
   0. It is also NaN if no system has two seeds. */
double two_way_compute_required_seeds(TwoWayEstimate estimate, TestParameters parameters);

/* The stopping rule of `seed: auto`. It depends only on variances, never on a difference, so stopping by it requires no
   correction of the significance level. */
#pragma once

#include "math/stats/two_way.h"

/* The number of seeds in each round. */
constexpr size_t SEEDS_PER_ROUND = 10;

/* The variance of one comparison's estimated difference. */
typedef struct ComparisonVariance {
    double total;
    double irreducible; /* the limit of `total` as seeds are added */
} ComparisonVariance;

/* Returns V and B of `estimate`. */
ComparisonVariance seed_rule_get_variance(TwoWayEstimate estimate);

/* Returns whether any of `variances` (comparison_count) requires another round of seeds. NaN requires none. */
bool seed_rule_requires_more_seeds(const ComparisonVariance *variances, size_t comparison_count);

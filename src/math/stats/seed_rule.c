#include "math/stats/seed_rule.h"

ComparisonVariance seed_rule_get_variance(TwoWayEstimate estimate)
{
    double document_variance = two_way_compute_document_variance(estimate);
    return (ComparisonVariance){document_variance + two_way_compute_seed_variance(estimate), document_variance};
}

bool seed_rule_requires_more_seeds(const ComparisonVariance *variances, size_t comparison_count)
{
    for (size_t i = 0; i < comparison_count; i++)
        if (variances[i].irreducible < TARGET_DOCUMENT_VARIANCE_FRACTION * variances[i].total)
            return true;
    return false;
}

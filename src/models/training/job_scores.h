/* Sets the threshold and scores of a job from its probabilities. */
#pragma once

#include <math.h>

#include "core/schema/job_result.h"
#include "math/stats/metrics.h"

/* One job's predictions on one split. Borrows everything that it points to. */
typedef struct SplitPredictions {
    const Label *labels;        /* (example_count) */
    const float *probabilities; /* (example_count, output count of the task) */
    size_t example_count;
} SplitPredictions;

/* This field of an imported job is 1 if its table had labels, which are stored as the probabilities 0 and 1. */
constexpr char PREDICTS_LABELS_FIELD[] = "predicts_labels";

static inline bool job_spec_predicts_labels(const JobSpec *spec)
{
    return row_find_integer(spec->fields, PREDICTS_LABELS_FIELD, 0) != 0;
}

/* Only an imported job can be without them. Its dev scores are then NaN. */
static inline bool job_result_has_dev_predictions(const JobResult *job)
{
    return !isnan(job->dev_f1);
}

static inline bool job_result_requires_fixed_threshold(const JobResult *job)
{
    return !job_result_has_dev_predictions(job) && !job_spec_predicts_labels(&job->spec) &&
           !g_str_equal(job->spec.relation, "all");
}

/* Sets threshold_rule, threshold, dev_f1 and the test scores of `result`. `rule` is not THRESHOLD_UNSET.
   `dev` is ignored if `result` has no dev predictions; THRESHOLD_DEV is then replaced by 0.5. */
void job_scores_apply_rule(JobResult *result, const ClassificationTask *task, ThresholdRule rule, SplitPredictions dev,
                           SplitPredictions test);

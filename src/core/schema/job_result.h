/* The records of a job that has run: JobResult for the table /jobs, and JobFailure for /failures. */
#pragma once

#include "core/schema/job_spec.h"
#include "core/schema/keep_weights.h"
#include "core/schema/threshold_rule.h"

/* Scores are fractions in [0, 1], macro-averaged for `relation: all`. Imported jobs have no training columns. */
#define JOB_RESULT_COLUMNS(X)                                                                                          \
    X(epoch_count, "epochs", ColumnInteger, COLUMN_OPTIONAL)                                                           \
    X(best_epoch, "best_epoch", ColumnInteger, COLUMN_OPTIONAL)  /* from 1 */                                          \
    X(example_count, "examples", ColumnInteger, COLUMN_OPTIONAL) /* training examples, summed over epochs */           \
    X(train_seconds, "train_seconds", ColumnDouble, COLUMN_OPTIONAL)                                                   \
    X(threshold, "threshold", ColumnDouble, COLUMN_REQUIRED) /* a higher probability is a positive prediction */       \
    X(threshold_rule, "threshold_rule", ThresholdRule, COLUMN_OPTIONAL)  /* of `threshold` and the scores */           \
    X(training_dev_f1, "training_dev_f1", ColumnDouble, COLUMN_OPTIONAL) /* see job_result_get_training_dev_f1 */      \
    X(dev_f1, "dev_f1", ColumnDouble, COLUMN_REQUIRED)                                                                 \
    X(dev_accuracy, "dev_accuracy", ColumnDouble, COLUMN_OPTIONAL) /* 0 if it has not been computed */                 \
    X(test_f1, "test_f1", ColumnDouble, COLUMN_REQUIRED)                                                               \
    X(test_precision, "test_precision", ColumnDouble, COLUMN_REQUIRED)                                                 \
    X(test_recall, "test_recall", ColumnDouble, COLUMN_REQUIRED)                                                       \
    X(test_accuracy, "test_accuracy", ColumnDouble, COLUMN_REQUIRED)                                                   \
    X(host, "host", ColumnString, COLUMN_OPTIONAL)                                                                     \
    X(kernel, "kernel", ColumnString, COLUMN_OPTIONAL) /* "INSTRUCTION_SET/BLAS_KERNEL" */                             \
    X(keep_weights, "keep_weights", KeepWeights, COLUMN_OPTIONAL)                                                      \
    X(has_weights, "has_weights", ColumnBool, COLUMN_OPTIONAL)                                                         \
    X(is_planned, "planned", ColumnBool, COLUMN_OPTIONAL) /* the latest sweep includes the job */

typedef struct JobResult {
    JobSpec spec;
    JOB_RESULT_COLUMNS(RECORD_MEMBER)
} JobResult;

DECLARE_RECORD(JobResult, job_result, JOB_RESULT_SCHEMA)

/* Returns a result with a copy of `spec` and every other column at 0 or "". */
JobResult *job_result_new_from_spec(const JobSpec *spec);

/* Returns the dev F1 of `job` at the threshold that its learner trained for. It does not depend on `threshold:`, so the
   decisions that lead to further training use it. */
static inline double job_result_get_training_dev_f1(const JobResult *job)
{
    return job->threshold_rule.kind == THRESHOLD_UNSET ? job->dev_f1 : job->training_dev_f1;
}

#define JOB_FAILURE_COLUMNS(X)                                                                                         \
    X(id, "id", ColumnJobId, COLUMN_REQUIRED)                                                                          \
    X(reason, "reason", ColumnString, COLUMN_REQUIRED)

typedef struct JobFailure {
    JOB_FAILURE_COLUMNS(RECORD_MEMBER)
    Row *other_fields;
} JobFailure;

DECLARE_RECORD(JobFailure, job_failure, JOB_FAILURE_SCHEMA)

/* The rows of /history: each analysis that has produced verdicts, oldest first. */
#pragma once

#include "core/schema/sweep_metadata.h"

/* Lists are sorted and joined by ", ". */
#define ANALYSIS_RECORD_COLUMNS(X)                                                                                     \
    X(seeds, "seeds", ColumnString, COLUMN_REQUIRED)   /* of the plan, as in "1..10" */                                \
    X(margin, "margin", ColumnDouble, COLUMN_REQUIRED) /* a fraction of F1; 0 for none */                              \
    X(alpha, "alpha", ColumnDouble, COLUMN_REQUIRED)                                                                   \
    X(threshold, "threshold", ColumnString, COLUMN_REQUIRED) /* "" without a binary relation */                        \
    X(comparisons, "compare", ColumnString, COLUMN_REQUIRED) /* each "A vs B"; "" for the default family */            \
    X(models, "models", ColumnString, COLUMN_REQUIRED)                                                                 \
    X(relations, "relations", ColumnString, COLUMN_REQUIRED)                                                           \
    X(metric, "metric", ScoreMetric, COLUMN_OPTIONAL)                                                                  \
    X(slices, "slices", ColumnString, COLUMN_OPTIONAL)                                                                 \
    X(test_name, "test", ColumnString, COLUMN_REQUIRED)                                                                \
    X(correction_name, "correction", ColumnString, COLUMN_REQUIRED)

typedef struct AnalysisRecord {
    ANALYSIS_RECORD_COLUMNS(RECORD_MEMBER)
    Row *other_fields;
} AnalysisRecord;

DECLARE_RECORD(AnalysisRecord, analysis_record, ANALYSIS_RECORD_SCHEMA)

/* Appends a copy of `analysis` to `history` (AnalysisRecord), unless it has an equal one. */
void analysis_records_add(GPtrArray *history, const AnalysisRecord *analysis);

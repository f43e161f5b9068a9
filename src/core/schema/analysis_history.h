/* Describes a sweep's analysis, and records it in the sweep's history. */
#pragma once

#include "core/schema/sweep_record.h"

/* Returns the analysis of `sweep` under `threshold_rule` and the test options of `study`, the row of summary/study. The
   caller frees it. */
AnalysisRecord *analysis_history_describe_sweep(const SweepRecord *sweep, ThresholdRule threshold_rule,
                                                const Row *study);
/* Adds that analysis to sweep->history if the evaluation `tables` have verdicts. */
void analysis_history_record_verdicts(SweepRecord *sweep, ThresholdRule threshold_rule, const ArrayMap *tables);

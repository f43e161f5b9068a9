/* The parts of discosweep_report_with_options that discosweep_evaluate shares. */
#pragma once

#include "discosweep/results.h"
#include "results/store/result_store.h"

/* Sets the analysis of `options` in `metadata`, as if a sweep file had declared it. */
[[nodiscard]] Status report_options_declare(const DiscosweepReportOptions *options, SweepMetadata *metadata,
                                            Error *err);
/* Evaluates `store` under `options`, and writes its report to `out`. `is_running` is as in SweepReportOptions. */
[[nodiscard]] Status report_write_store(ResultStore *store, const DiscosweepReportOptions *options, bool is_running,
                                        FILE *out, Error *err);

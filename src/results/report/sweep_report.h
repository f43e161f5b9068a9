/* The report of a sweep. */
#pragma once

#include <stdio.h>

#include "core/schema/sweep_record.h"

typedef struct SweepReportOptions {
    const char *format_name; /* as for report_render */
    const char *table_name;  /* the key of the only block to write; nullptr for the complete report */
    bool is_running;         /* another process is running the sweep */
} SweepReportOptions;

/* Writes the report of `sweep` and its evaluation `tables` to `output`, unless that is nullptr. */
[[nodiscard]] Status sweep_report_write(const SweepRecord *sweep, const ArrayMap *tables, SweepReportOptions options,
                                        FILE *output, Error *err);

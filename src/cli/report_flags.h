/* The options that `report` and `evaluate` share. */
#pragma once

#include "cli/command.h"

typedef struct ReportFlags {
    char *format, *table, *baseline, *metric, *test, *correction, *alpha, *margin, *threshold, *extra_comparison;
    char **operands;
    DiscosweepReportOptions options; /* borrows from the other members and from the arguments */
} ReportFlags;

void report_flags_clear(ReportFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReportFlags, report_flags_clear)

/* As command_parse_arguments, for `command_entries` (may be nullptr) and the shared options. Fills `flags`. */
[[nodiscard]] DiscosweepStatus report_flags_parse_arguments(const Command *command, char **arguments,
                                                            const GOptionEntry *command_entries, ReportFlags *flags,
                                                            DiscosweepError *err);

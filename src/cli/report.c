#include "cli/report_flags.h"

static DiscosweepStatus execute_report(const Command *command, char **arguments, DiscosweepError *err)
{
    g_auto(ReportFlags) flags = {};
    DiscosweepStatus status = report_flags_parse_arguments(command, arguments, nullptr, &flags, err);
    return status == DISCOSWEEP_OK ? discosweep_report_with_options(flags.operands[0], &flags.options, stdout, err)
                                   : status;
}

const Command report_command = {
    .name = "report",
    .operand_synopsis = "R.h5",
    .min_operand_count = 1,
    .max_operand_count = 1,
    .summary = "compute tables and tests from the stored predictions, without training",
    .description = "Examples:\n"
                   "  discosweep report study.h5 --table main --baseline word --format latex > table.tex\n"
                   "  discosweep report study.h5 --test multi_bootstrap --margin 2%\n"
                   "  discosweep report study.h5 --compare frame:frame_dim=100 frame:frame_dim=25\n",
    .execute = execute_report,
};

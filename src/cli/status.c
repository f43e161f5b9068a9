#include "cli/command.h"

static DiscosweepStatus execute_status(const Command *command, char **arguments, DiscosweepError *err)
{
    gboolean lists_jobs = false;
    const GOptionEntry entries[] = {
        FLAG_OPTION(
            "jobs", &lists_jobs,
            "also show the time left, and each running job's settings, host, elapsed time, last metrics and log"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    return lists_jobs ? discosweep_status_jobs(operands[0], stdout, err) : discosweep_status(operands[0], stdout, err);
}

const Command status_command = {
    .name = "status",
    .operand_synopsis = "R.h5",
    .min_operand_count = 1,
    .max_operand_count = 1,
    .summary = "count the finished, running, failed and remaining jobs, also during a run",
    .description = "Example:\n  watch discosweep status study.h5 --jobs\n",
    .execute = execute_status,
};

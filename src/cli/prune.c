#include "cli/command.h"

static DiscosweepStatus execute_prune(const Command *command, char **arguments, DiscosweepError *err)
{
    g_autofree char *keep_weights = nullptr;
    gboolean dry_run = false;
    const GOptionEntry entries[] = {
        STRING_OPTION("keep-weights", &keep_weights, "all, best or none (default: the policy of each job's run)",
                      "POLICY"),
        FLAG_OPTION("dry-run", &dry_run, "print what would be deleted, and change no file"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    return discosweep_prune(&(DiscosweepEdit){operands[0], dry_run, stdout}, keep_weights, err);
}

const Command prune_command = {
    .name = "prune",
    .operand_synopsis = "R.h5",
    .min_operand_count = 1,
    .max_operand_count = 1,
    .summary = "delete the jobs that the latest sweep does not include, and surplus weights",
    .description = "Examples:\n"
                   "  discosweep prune study.h5 --dry-run\n"
                   "  discosweep prune study.h5 --keep-weights best\n",
    .execute = execute_prune,
};

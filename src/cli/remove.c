#include "cli/command.h"

static DiscosweepStatus execute_remove(const Command *command, char **arguments, DiscosweepError *err)
{
    g_auto(GStrv) models = nullptr;
    gboolean dry_run = false;
    const GOptionEntry entries[] = {
        REPEATED_OPTION("model", &models, "the model or imported system to remove; repeatable", "NAME"),
        FLAG_OPTION("dry-run", &dry_run, "print what would be deleted, and change no file"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    return discosweep_remove(&(DiscosweepEdit){operands[0], dry_run, stdout}, (const char *const *)models, err);
}

const Command remove_command = {
    .name = "remove",
    .operand_synopsis = "R.h5",
    .min_operand_count = 1,
    .max_operand_count = 1,
    .summary = "delete a model's jobs and files, and repeat the tests",
    .description = "If the model has had a verdict, the report's methods paragraph discloses its removal.\n\n"
                   "Example:\n"
                   "  discosweep remove study.h5 --model roberta --dry-run\n",
    .execute = execute_remove,
};

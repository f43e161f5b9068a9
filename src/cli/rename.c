#include "cli/command.h"

static DiscosweepStatus execute_rename(const Command *command, char **arguments, DiscosweepError *err)
{
    gboolean dry_run = false;
    const GOptionEntry entries[] = {
        FLAG_OPTION("dry-run", &dry_run, "print what would change, and change no file"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    return discosweep_rename(&(DiscosweepEdit){operands[0], dry_run, stdout}, operands[1], operands[2], err);
}

const Command rename_command = {
    .name = "rename",
    .operand_synopsis = "R.h5 OLD NEW",
    .min_operand_count = 3,
    .max_operand_count = 3,
    .summary = "rename an imported system",
    .description = "To show a trained model under another name, use display_names: in the sweep file.\n\n"
                   "Example:\n"
                   "  discosweep rename study.h5 robreta roberta\n",
    .execute = execute_rename,
};

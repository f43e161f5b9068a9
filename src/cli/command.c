#include "cli/command.h"

DiscosweepStatus command_set_usage_error(const Command *command, DiscosweepError *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_snprintf(err->message, sizeof err->message, "%s; see \"discosweep %s --help\"", cause, command->name);
    return DISCOSWEEP_BAD_INPUT;
}

static DiscosweepStatus check_operand_count(const Command *command, char **operands, DiscosweepError *err)
{
    size_t operand_count = g_strv_length(operands);
    if (operand_count < command->min_operand_count)
        return command_set_usage_error(command, err, "missing argument: %s requires %s", command->name,
                                       command->operand_synopsis);
    if (operand_count > command->max_operand_count)
        return command_set_usage_error(command, err, "unexpected argument \"%s\": %s accepts only %s",
                                       operands[command->max_operand_count], command->name, command->operand_synopsis);
    return DISCOSWEEP_OK;
}

DiscosweepStatus command_parse_arguments(const Command *command, char **arguments, const GOptionEntry *option_entries,
                                         char ***operands, DiscosweepError *err)
{
    g_autofree char *program_name = g_strconcat("discosweep ", command->name, nullptr);
    g_set_prgname(program_name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operand_synopsis);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->description);
    const GOptionEntry operand_entries[] = {REPEATED_OPTION(G_OPTION_REMAINING, operands, "", ""), {}};
    g_option_context_add_main_entries(context, operand_entries, nullptr);
    if (option_entries)
        g_option_context_add_main_entries(context, option_entries, nullptr);

    g_auto(GStrv) unparsed_arguments = g_strdupv(arguments);
    g_autoptr(GError) parse_error = nullptr;
    if (!g_option_context_parse_strv(context, &unparsed_arguments, &parse_error))
        return command_set_usage_error(command, err, "%s", parse_error->message);
    if (!*operands)
        *operands = g_new0(char *, 1);
    return check_operand_count(command, *operands, err);
}

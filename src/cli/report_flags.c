#include "cli/report_flags.h"

#include <string.h>

void report_flags_clear(ReportFlags *flags)
{
    char *strings[] = {flags->format,     flags->table, flags->baseline, flags->metric,    flags->test,
                       flags->correction, flags->alpha, flags->margin,   flags->threshold, flags->extra_comparison};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_strfreev(flags->operands);
}

/* GOption supports one value per option, so the first "--compare A B" is removed from `arguments` before parsing. */
static DiscosweepStatus extract_comparison(const Command *command, char **arguments, const char *model_filters[2],
                                           DiscosweepError *err)
{
    for (char **argument = arguments; *argument; argument++) {
        if (strcmp(*argument, "--compare") != 0)
            continue;
        if (!argument[1] || !argument[2] || argument[1][0] == '-' || argument[2][0] == '-')
            return command_set_usage_error(command, err,
                                           "--compare requires two models, as in --compare word+frame word");
        model_filters[0] = argument[1];
        model_filters[1] = argument[2];
        while ((argument[0] = argument[3]))
            argument++;
        break;
    }
    return DISCOSWEEP_OK;
}

DiscosweepStatus report_flags_parse_arguments(const Command *command, char **arguments,
                                              const GOptionEntry *command_entries, ReportFlags *flags,
                                              DiscosweepError *err)
{
    const GOptionEntry report_entries[] = {
        STRING_OPTION("format", &flags->format, "text, markdown, latex, html, csv or json", "NAME"),
        STRING_OPTION("table", &flags->table,
                      "print one table: main (for a paper), comparisons, methods, references, ...", "NAME"),
        STRING_OPTION("baseline", &flags->baseline,
                      "compare every system with this one, and mark the verdicts in the main table", "MODEL"),
        STRING_OPTION("metric", &flags->metric, "the score that is selected on, shown and tested: macro_f1 or accuracy",
                      "NAME"),
        STRING_OPTION("compare", &flags->extra_comparison,
                      "two models to compare, each MODEL, MODEL:KEY=VALUE,... or chance", "A B"),
        STRING_OPTION("test", &flags->test,
                      "two_way, multi_bootstrap, paired_t, welch, sign_flip, wilcoxon, aso, outperform, tost, "
                      "random_effects or all",
                      "NAME"),
        STRING_OPTION("correction", &flags->correction, "multiple-comparison correction: holm or bh", "NAME"),
        STRING_OPTION("alpha", &flags->alpha, "significance level", "X"),
        STRING_OPTION("margin", &flags->margin, "equivalence margin in F1, such as 2%", "X"),
        STRING_OPTION("threshold", &flags->threshold,
                      "decision threshold of binary relations: dev, or a number such as 0.5", "X"),
        {},
    };
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(GOptionEntry));
    for (const GOptionEntry *entry = command_entries; entry && entry->long_name; entry++)
        g_array_append_vals(entries, entry, 1);
    g_array_append_vals(entries, report_entries, G_N_ELEMENTS(report_entries));
    const char *model_filters[2] = {};
    DiscosweepStatus status = extract_comparison(command, arguments, model_filters, err);
    if (status == DISCOSWEEP_OK)
        status =
            command_parse_arguments(command, arguments, (const GOptionEntry *)entries->data, &flags->operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    if (flags->extra_comparison)
        return command_set_usage_error(command, err,
                                       "--compare is accepted once, with two models, as in --compare word+frame word");
    DiscosweepReport report = {.format = flags->format,
                               .compare = {model_filters[0], model_filters[1]},
                               .test = flags->test,
                               .correction = flags->correction,
                               .alpha = flags->alpha,
                               .margin = flags->margin};
    flags->options = (DiscosweepReportOptions){report, flags->threshold, flags->metric, flags->table, flags->baseline};
    return DISCOSWEEP_OK;
}

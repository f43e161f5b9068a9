#include <stdint.h>

#include "cli/command.h"

static DiscosweepStatus execute_import(const Command *command, char **arguments, DiscosweepError *err)
{
    g_autofree char *system = nullptr, *relation = nullptr, *seed = nullptr, *corpus = nullptr;
    gboolean print_template = false;
    const GOptionEntry entries[] = {
        UTF8_OPTION("system", &system, "model name, for a table without a system column", "NAME"),
        UTF8_OPTION("relation", &relation, "relation, for a table without that column (default: the sweep's only one)",
                    "NAME"),
        UTF8_OPTION("seed", &seed, "seed, for a table without that column", "N"),
        UTF8_OPTION("corpus", &corpus, "entry of corpora:, for a table without that column", "NAME"),
        FLAG_OPTION("template", &print_template, "print the pairs that each run must score, instead of importing"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    bool has_tables = operands[1] != nullptr;
    if (has_tables == (bool)print_template)
        return command_set_usage_error(command, err, "import requires either a table or --template, but not both");
    if (print_template)
        return discosweep_import_template(operands[0], stdout, err);
    DiscosweepImport options = {.results = operands[0],
                                .tables = (const char *const *)operands + 1,
                                .system = system,
                                .relation = relation,
                                .seed = seed,
                                .report = stdout,
                                .corpus = corpus};
    return discosweep_import(&options, err);
}

const Command import_command = {
    .name = "import",
    .operand_synopsis = "R.h5 TABLE...",
    .min_operand_count = 1,
    .max_operand_count = SIZE_MAX,
    .summary = "add an external model's predictions and include it in the tests",
    .description =
        "A table has one row for each dev and test pair of each run, with the columns system, relation,\n"
        "seed, id and probability. With folds it also has the column fold. For relation: all, one column\n"
        "per class, named after the class, replaces probability. A column label can replace the probabilities,\n"
        "and the dev rows are optional unless the threshold is selected on dev.\n\n"
        "Examples:\n"
        "  discosweep import study.h5 predictions.csv\n"
        "  discosweep import study.h5 seed3.csv --system roberta --relation Temporal --seed 3\n"
        "  discosweep import study.h5 --template\n",
    .execute = execute_import,
};

#include <stdint.h>

#include "cli/report_flags.h"

static DiscosweepStatus execute_evaluate(const Command *command, char **arguments, DiscosweepError *err)
{
    g_autofree char *results = nullptr, *system = nullptr, *relation = nullptr, *seed = nullptr, *corpus_name = nullptr;
    g_auto(GStrv) overrides = nullptr;
    gboolean print_template = false;
    const GOptionEntry entries[] = {
        STRING_OPTION("out", &results, "also create this results file", "R.h5"),
        UTF8_OPTION("system", &system, "system, for a table without that column (default: the file's name)", "NAME"),
        UTF8_OPTION("relation", &relation, "relation, for a table without that column", "NAME"),
        UTF8_OPTION("seed", &seed, "seed, for a table without that column (default: 1)", "N"),
        UTF8_OPTION("corpus", &corpus_name, "entry of corpora:, for a table without that column", "NAME"),
        REPEATED_OPTION("set", &overrides, "set a key of a sweep file, such as types=all or folds=10", "KEY=VALUE"),
        FLAG_OPTION("template", &print_template, "print the dev and test pairs, instead of evaluating"),
        {},
    };
    g_auto(ReportFlags) flags = {};
    DiscosweepStatus status = report_flags_parse_arguments(command, arguments, entries, &flags, err);
    if (status != DISCOSWEEP_OK)
        return status;
    if ((flags.operands[1] != nullptr) == (bool)print_template)
        return command_set_usage_error(command, err, "evaluate requires either a table or --template, but not both");
    DiscosweepEvaluate options = {.corpus = flags.operands[0],
                                  .overrides = (const char *const *)overrides,
                                  .tables = (const char *const *)flags.operands + 1,
                                  .system = system,
                                  .relation = relation,
                                  .seed = seed,
                                  .corpus_name = corpus_name,
                                  .results = results,
                                  .report = flags.options};
    return print_template ? discosweep_evaluate_template(&options, stdout, err)
                          : discosweep_evaluate(&options, stdout, err);
}

const Command evaluate_command = {
    .name = "evaluate",
    .operand_synopsis = "CORPUS TABLE...",
    .min_operand_count = 1,
    .max_operand_count = SIZE_MAX,
    .summary = "score and compare prediction files, without a sweep",
    .description =
        "A table has a row for each test pair, with the columns id and label, or those that import accepts.\n"
        "Dev rows are optional. CORPUS may be a sweep file, which specifies corpora, folds and test options.\n\n"
        "Examples:\n"
        "  discosweep evaluate pairs.tsv bert.csv roberta.csv\n"
        "  discosweep evaluate pairs.tsv runs.csv --table main --baseline bert --format latex\n"
        "  discosweep evaluate pairs.tsv --set folds=10 --template\n",
    .execute = execute_evaluate,
};

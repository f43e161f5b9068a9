#include "cli/command.h"

static DiscosweepStatus execute_errors(const Command *command, char **arguments, DiscosweepError *err)
{
    g_autofree char *correct = nullptr, *incorrect = nullptr, *relation = nullptr, *corpus = nullptr,
                    *test_corpus = nullptr, *pairs = nullptr, *format = nullptr;
    const GOptionEntry entries[] = {
        STRING_OPTION("correct", &correct, "list pairs that most seeds of this model get right", "MODEL"),
        STRING_OPTION("incorrect", &incorrect, "list pairs that most seeds of this model get wrong", "MODEL"),
        STRING_OPTION("relation", &relation, "use only this relation", "NAME"),
        STRING_OPTION("corpus", &corpus, "use only the models that were trained on this entry of corpora:", "NAME"),
        STRING_OPTION("test-corpus", &test_corpus, "use only the test pairs of this entry of corpora:", "NAME"),
        STRING_OPTION("pairs", &pairs, "current path of the corpus, if it has moved", "FILE"),
        STRING_OPTION("format", &format, "tsv (default), text, markdown, latex, html, csv or json", "NAME"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    DiscosweepErrors options = {.results = operands[0],
                                .correct = correct,
                                .incorrect = incorrect,
                                .relation = relation,
                                .corpus = corpus,
                                .test_corpus = test_corpus,
                                .pairs = pairs,
                                .format = format};
    return discosweep_errors(&options, stdout, err);
}

const Command errors_command = {
    .name = "errors",
    .operand_synopsis = "R.h5",
    .min_operand_count = 1,
    .max_operand_count = 1,
    .summary = "list the test pairs that one model gets right and another gets wrong",
    .description = "MODEL may also be MODEL:KEY=VALUE,... The text of the pairs is read from the corpus.\n\n"
                   "Examples:\n"
                   "  discosweep errors study.h5 --correct word+frame --incorrect word > pairs.tsv\n"
                   "  discosweep errors study.h5 --incorrect word --relation Temporal --format markdown\n",
    .execute = execute_errors,
};

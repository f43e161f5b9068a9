#include "cli/command.h"

static DiscosweepStatus execute_mine(const Command *command, char **arguments, DiscosweepError *err)
{
    g_autofree char *language = nullptr, *connectives = nullptr, *dictionary = nullptr, *split = nullptr;
    gboolean split_clauses = false, list_connectives = false;
    double dev_fraction = 0.1, test_fraction = 0.2;
    const GOptionEntry entries[] = {
        UTF8_OPTION("language", &language, "language of the text", "ja|en"),
        FLAG_OPTION("clauses", &split_clauses, "also split sentences into two clauses; the split can leak the class"),
        STRING_OPTION("connectives", &connectives, "connective table (default: the built-in one)", "FILE"),
        FLAG_OPTION("list", &list_connectives, "print the built-in connective table instead of mining"),
        {"dev", 0, 0, G_OPTION_ARG_DOUBLE, &dev_fraction, "fraction of dialogues in dev (default: 0.1)", "X"},
        {"test", 0, 0, G_OPTION_ARG_DOUBLE, &test_fraction, "fraction of dialogues in test (default: 0.2)", "X"},
        UTF8_OPTION("split", &split, "print only this split", "train|dev|test"),
        STRING_OPTION("dictionary", &dictionary, "MeCab dictionary (default: Debian's JUMAN dictionary)", "DIR"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    if (!language || (!list_connectives && !operands[0]))
        return command_set_usage_error(command, err, "mine requires TEXT and --language ja or en");
    if (list_connectives)
        return discosweep_connectives(language, stdout, err);
    DiscosweepMining options = {.text = operands[0],
                                .language = language,
                                .connectives = connectives,
                                .dictionary = dictionary,
                                .split = split,
                                .clauses = split_clauses,
                                .dev = dev_fraction,
                                .test = test_fraction};
    return discosweep_mine(&options, stdout, err);
}

const Command mine_command = {
    .name = "mine",
    .operand_synopsis = "TEXT",
    .min_operand_count = 0,
    .max_operand_count = 1,
    .summary = "extract pairs labelled by their connectives from dialogues or plain text",
    .description = "Examples:\n"
                   "  discosweep mine chat.jsonl --language ja > chat.tsv\n"
                   "  discosweep mine --language en --list > connectives.tsv\n"
                   "  discosweep mine books/ --language en --connectives connectives.tsv > books.tsv\n",
    .execute = execute_mine,
};

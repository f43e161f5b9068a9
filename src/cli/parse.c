#include "cli/command.h"

static DiscosweepStatus execute_parse(const Command *command, char **arguments, DiscosweepError *err)
{
    g_autofree char *format = nullptr, *treebank = nullptr, *held_out_pairs = nullptr, *dictionary = nullptr;
    g_autofree char *evaluation_split = nullptr, *trees = nullptr;
    g_auto(GStrv) pair_paths = nullptr;
    const GOptionEntry entries[] = {
        STRING_OPTION("treebank", &treebank, "treebank to train the parser on", "PATH"),
        UTF8_OPTION("format", &format, "sentences, words or trees (default: trees with --treebank, else words)",
                    "NAME"),
        REPEATED_OPTION("without-all", &pair_paths, "exclude every dialogue with a pair in this table; repeatable",
                        "PAIRS"),
        STRING_OPTION("without", &held_out_pairs, "exclude only the dev and test dialogues of this pair table",
                      "PAIRS"),
        STRING_OPTION("dictionary", &dictionary, "MeCab dictionary (default: Debian's JUMAN dictionary)", "DIR"),
        UTF8_OPTION("evaluate", &evaluation_split, "evaluate the parser on this split of the treebank", "dev|test"),
        STRING_OPTION("trees", &trees, "repair and print these KNP, CaboCha or GiNZA trees", "PATH"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    int mode_count = (operands[0] != nullptr) + (evaluation_split != nullptr) + (trees != nullptr);
    if (mode_count != 1)
        return command_set_usage_error(command, err, "parse requires exactly one of TEXT, --evaluate and --trees");
    if (trees)
        return discosweep_repair_trees(trees, stdout, err);
    DiscosweepParsing options = {.text = operands[0],
                                 .format = format,
                                 .treebank = treebank,
                                 .without = held_out_pairs,
                                 .dictionary = dictionary};
    if (evaluation_split)
        return discosweep_evaluate_parser(&options, evaluation_split, stdout, err);
    return pair_paths ? discosweep_parse_without_pairs(&options, (const char *const *)pair_paths, stdout, err)
                      : discosweep_parse(&options, stdout, err);
}

const Command parse_command = {
    .name = "parse",
    .operand_synopsis = "TEXT",
    .min_operand_count = 0,
    .max_operand_count = 1,
    .summary = "print Japanese text as sentences, words or dependency trees",
    .description = "Examples:\n"
                   "  discosweep parse chat.jsonl --without-all chat.tsv > words.txt\n"
                   "  discosweep parse chat.tsv --treebank wikipedia-trees\n"
                   "  discosweep parse --treebank wikipedia-trees --evaluate test\n",
    .execute = execute_parse,
};

#include "cli/selection_flags.h"

static DiscosweepStatus execute_explain(const Command *command, char **arguments, DiscosweepError *err)
{
    g_auto(SelectionFlags) flags = {};
    g_autofree char *format = nullptr, *pair_id = nullptr, *arg1 = nullptr, *arg2 = nullptr, *frames1 = nullptr,
                    *frames2 = nullptr;
    g_autofree char *frame = nullptr, *word = nullptr, *link = nullptr, *parent_in = nullptr, *top = nullptr;
    const GOptionEntry command_entries[] = {
        STRING_OPTION("format", &format, "text, markdown, latex, csv or json; for vectors, text or binary", "NAME"),
        STRING_OPTION("id", &pair_id, "id of a pair in the training corpus", "ID"),
        STRING_OPTION("arg1", &arg1, "first argument of a new pair", "TEXT"),
        STRING_OPTION("arg2", &arg2, "second argument of a new pair", "TEXT"),
        STRING_OPTION("frames1", &frames1, "frames of the first argument (default: from the tagger)", "NAMES"),
        STRING_OPTION("frames2", &frames2, "frames of the second argument (default: from the tagger)", "NAMES"),
        STRING_OPTION("frame", &frame, "a frame name, or all (default: Sleep for neighbours, otherwise all)", "NAME"),
        STRING_OPTION("word", &word, "query word for neighbours (default: the frame's name)", "WORD"),
        STRING_OPTION("top", &top, "number of nearest neighbours (default: 50) or frame pairs (10; 0 for all)", "N"),
        STRING_OPTION("link", &link, "a frame relation, any, or each (default: Precedes)", "NAME"),
        STRING_OPTION("parent-in", &parent_in, "argument that contains the parent frame: arg1, arg2 or either", "ARG"),
        STRING_OPTION("pairs", &flags.pairs, "current path of the training corpus", "PATH"),
        {},
    };
    g_autofree GOptionEntry *entries = selection_flags_build_entries(&flags, command_entries);
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    DiscosweepExplain options = {
        .topic = !operands[1] && (pair_id || arg1 || arg2) ? "pair" : operands[1],
        .choice = selection_flags_build_choice(&flags),
        .format = format,
        .pair = {.id = pair_id, .arg1 = arg1, .arg2 = arg2, .frames1 = frames1, .frames2 = frames2},
        .frame = frame,
        .word = word,
        .link = link,
        .parent_in = parent_in,
        .top = top,
    };
    return discosweep_explain(operands[0], &options, stdout, err);
}

const Command explain_command = {
    .name = "explain",
    .operand_synopsis = "R.h5 [TOPIC]",
    .min_operand_count = 1,
    .max_operand_count = 2,
    .summary = "analyse the attention weights and frame vectors of trained frame models",
    .description = "Topics:\n"
                   "  pair        attention weights of the frame pairs in one pair: --id, or --arg1 and --arg2\n"
                   "  neighbours  whether a frame's words are nearest neighbours in the word-vector space\n"
                   "  attention   whether frames linked in FrameNet get more attention than other frames\n"
                   "  occurrence  whether linked frames are more frequent in a relation's pairs than in others\n"
                   "  paper       the previous three topics for Sleep, Precedes and Temporal (default)\n"
                   "  transe      link prediction on held-out triples\n"
                   "  vectors     the frame vectors, in word2vec format\n\n"
                   "Examples:\n"
                   "  discosweep explain study.h5\n"
                   "  discosweep explain study.h5 pair --arg1 'She fell asleep.' --arg2 'She woke at noon.'\n"
                   "  discosweep explain study.h5 attention --link each --relation Contingency --format latex\n"
                   "  discosweep explain study.h5 vectors > frames.vec\n",
    .execute = execute_explain,
};

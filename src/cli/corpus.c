#include "cli/command.h"

constexpr size_t MAX_READER_OPTIONS = 16;

typedef struct CorpusFlags {
    char *framenet, *vectors, *parses;
    gboolean summary, unlabelled;
    /* The corpus reader's options, which are also keys under `data:` in a sweep file. */
    char *reader_flag_names[MAX_READER_OPTIONS], *reader_values[MAX_READER_OPTIONS];
    char **operands;
} CorpusFlags;

static void corpus_flags_clear(CorpusFlags *flags)
{
    g_free(flags->framenet);
    g_free(flags->vectors);
    g_free(flags->parses);
    for (size_t i = 0; i < MAX_READER_OPTIONS; i++) {
        g_free(flags->reader_flag_names[i]);
        g_free(flags->reader_values[i]);
    }
    g_strfreev(flags->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CorpusFlags, corpus_flags_clear)

static DiscosweepStatus parse_flags(const Command *command, char **arguments, CorpusFlags *flags, DiscosweepError *err)
{
    constexpr size_t FIXED_ENTRY_COUNT = 5;
    GOptionEntry entries[FIXED_ENTRY_COUNT + MAX_READER_OPTIONS + 1] = {
        FLAG_OPTION("summary", &flags->summary, "print counts, coverage and split overlap instead of the pairs"),
        STRING_OPTION("framenet", &flags->framenet, "tag missing frames using this FrameNet release", "DIR"),
        STRING_OPTION("frames", &flags->parses, "read frames from SEMAFOR or open-sesame output", "FILE"),
        STRING_OPTION("vectors", &flags->vectors, "with --summary, report the coverage of these word vectors", "FILE"),
        FLAG_OPTION("unlabelled", &flags->unlabelled, "keep pairs that have no sense or split"),
    };
    const char *name, *help;
    for (size_t i = 0; i < MAX_READER_OPTIONS && (name = discosweep_corpus_option(i, &help)); i++) {
        flags->reader_flag_names[i] = g_strdelimit(g_strdup(name), "_", '-');
        entries[FIXED_ENTRY_COUNT + i] =
            (GOptionEntry)STRING_OPTION(flags->reader_flag_names[i], &flags->reader_values[i], help, "VALUE");
    }
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &flags->operands, err);
    if (status == DISCOSWEEP_OK && flags->vectors && !flags->summary)
        return command_set_usage_error(command, err, "--vectors requires --summary");
    return status;
}

static DiscosweepStatus execute_corpus(const Command *command, char **arguments, DiscosweepError *err)
{
    g_auto(CorpusFlags) flags = {};
    DiscosweepStatus status = parse_flags(command, arguments, &flags, err);
    if (status != DISCOSWEEP_OK)
        return status;
    DiscosweepCorpusOption options[MAX_READER_OPTIONS];
    const char *help;
    for (size_t i = 0; i < MAX_READER_OPTIONS; i++)
        options[i] = (DiscosweepCorpusOption){discosweep_corpus_option(i, &help), flags.reader_values[i]};
    DiscosweepCorpusSource source = {.path = flags.operands[0],
                                     .options = options,
                                     .option_count = MAX_READER_OPTIONS,
                                     .unlabelled = flags.unlabelled};

    g_autoptr(DiscosweepCorpus) corpus = nullptr;
    status = discosweep_corpus_read(&source, &corpus, err);
    if (status == DISCOSWEEP_OK && (flags.framenet || flags.parses))
        status = discosweep_corpus_add_frames(corpus, flags.framenet, flags.parses, err);
    if (status != DISCOSWEEP_OK)
        return status;
    if (flags.summary)
        return discosweep_corpus_summarise(corpus, flags.framenet, flags.vectors, stdout, err);
    discosweep_corpus_write(corpus, stdout);
    return DISCOSWEEP_OK;
}

const Command corpus_command = {
    .name = "corpus",
    .operand_synopsis = "PATH",
    .min_operand_count = 1,
    .max_operand_count = 1,
    .summary = "convert a corpus to a pair table, or summarise it",
    .description = "PATH is a file, a directory, or - for standard input.\n"
                   "Formats: PDTB 2.0 and 3.0, CoNLL JSON, DISRPT .rels, pair table.\n\n"
                   "Examples:\n"
                   "  discosweep corpus pdtb2.csv --summary\n"
                   "  discosweep corpus PDTB-3.0 --sections lin --types implicit,entrel > pairs.tsv\n"
                   "  discosweep corpus gdtb --framenet framenet_v17 > framed.tsv\n"
                   "  discosweep corpus mine.csv --classes agree,disagree --sense-column label --summary\n",
    .execute = execute_corpus,
};

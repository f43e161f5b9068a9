#include "cli/selection_flags.h"

static DiscosweepStatus execute_embed(const Command *command, char **arguments, DiscosweepError *err)
{
    g_auto(SelectionFlags) flags = {};
    gboolean print_vectors = false;
    const GOptionEntry entries[] = {
        REPEATED_OPTION("job", &flags.job_ids, "use this job's autoencoder instead of the best on dev", "ID"),
        FLAG_OPTION("full", &print_vectors, "also print the full vectors"),
        STRING_OPTION("vectors", &flags.vectors, "current path of the word vectors", "FILE"),
        REPEATED_OPTION("set", &flags.set_arguments, "override a key under data:, such as trees", "KEY=VALUE"),
        {},
    };
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    DiscosweepChoice choice = selection_flags_build_choice(&flags);
    return discosweep_embed(operands[0], &choice, operands[1], print_vectors, stdout, err);
}

const Command embed_command = {
    .name = "embed",
    .operand_synopsis = "R.h5 SENTENCES",
    .min_operand_count = 2,
    .max_operand_count = 2,
    .summary = "print a PCA of Japanese sentence vectors, by centroid and by autoencoder",
    .description =
        "SENTENCES is a text file with one sentence per line.\n\n"
        "Example:\n"
        "  discosweep embed japanese.h5 sentences.txt > points.tsv && discosweep-plot sentences points.tsv\n",
    .execute = execute_embed,
};

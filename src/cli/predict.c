#include "cli/selection_flags.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiscosweepPredictor, discosweep_predictor_free)

static DiscosweepStatus print_predictions(DiscosweepPredictor *predictor, const char *pairs_path, DiscosweepError *err)
{
    g_autoptr(DiscosweepCorpus) corpus = nullptr;
    DiscosweepStatus status = discosweep_predictor_read(predictor, pairs_path, &corpus, err);
    if (status != DISCOSWEEP_OK)
        return status;
    g_autofree float *probabilities =
        g_new(float, discosweep_corpus_count(corpus) * discosweep_predictor_width(predictor));
    status = discosweep_predict(predictor, corpus, probabilities, err);
    if (status == DISCOSWEEP_OK)
        discosweep_predictions_write(predictor, corpus, probabilities, stdout);
    return status;
}

static DiscosweepStatus execute_predict(const Command *command, char **arguments, DiscosweepError *err)
{
    g_auto(SelectionFlags) flags = {};
    g_autofree GOptionEntry *entries = selection_flags_build_entries(&flags, nullptr);
    g_auto(GStrv) operands = nullptr;
    DiscosweepStatus status = command_parse_arguments(command, arguments, entries, &operands, err);
    if (status != DISCOSWEEP_OK)
        return status;
    DiscosweepChoice choice = selection_flags_build_choice(&flags);
    g_autoptr(DiscosweepPredictor) predictor = nullptr;
    status = discosweep_predictor_open(operands[0], &choice, &predictor, err);
    return status == DISCOSWEEP_OK ? print_predictions(predictor, operands[1], err) : status;
}

const Command predict_command = {
    .name = "predict",
    .operand_synopsis = "R.h5 PAIRS",
    .min_operand_count = 2,
    .max_operand_count = 2,
    .summary = "classify new pairs with stored weights",
    .description =
        "PAIRS is a corpus in any supported format, or - for standard input; a pair table requires only the\n"
        "columns arg1 and arg2. The output adds a probability and a decision for each relation, computed by\n"
        "the job with the best dev F1.\n\n"
        "Examples:\n"
        "  discosweep predict study.h5 new.tsv > labelled.tsv\n"
        "  discosweep predict study.h5 new.tsv --model word+frame --mean\n"
        "  discosweep predict study.h5 - --relation Temporal --vectors moved.bin < new.csv\n",
    .execute = execute_predict,
};

/* encoder_driver SWEEP RESULTS PAIRS
   Runs SWEEP with the encoders `fixed` and `trained`, and predicts PAIRS with both. They print each pair that they
   receive as "ARG1|FRAMES1|ARG2". */
#include "discosweep.h"

static void print_pair(void *, const float *, const DiscosweepPair *pair, float *output)
{
    printf("%s|%s|%s\n", pair->arg1, pair->frames1, pair->arg2);
    fflush(stdout);
    output[0] = 1;
}

static void print_pair_backward(void *, const float *, const DiscosweepPair *pair, const float *, const float *,
                                float *)
{
    print_pair(nullptr, nullptr, pair, &(float){});
}

static DiscosweepStatus predict_pairs(const char *results_path, const char *pairs_path, DiscosweepError *err)
{
    constexpr size_t MAX_PAIR_COUNT = 16;
    DiscosweepPredictor *predictor = nullptr;
    DiscosweepCorpus *corpus = nullptr;
    DiscosweepStatus status = discosweep_predictor_open(results_path, nullptr, &predictor, err);
    if (status == DISCOSWEEP_OK)
        status = discosweep_predictor_read(predictor, pairs_path, &corpus, err);
    if (status == DISCOSWEEP_OK && discosweep_corpus_count(corpus) <= MAX_PAIR_COUNT)
        status = discosweep_predict(predictor, corpus, (float[MAX_PAIR_COUNT]){}, err);
    discosweep_corpus_free(corpus);
    discosweep_predictor_free(predictor);
    return status;
}

int main(int, char **argv)
{
    const DiscosweepEncoder fixed = {.name = "fixed", .width = 1, .forward = print_pair};
    const DiscosweepEncoder trained = {
        .name = "trained", .width = 1, .forward = print_pair, .parameters = 1, .backward = print_pair_backward};
    DiscosweepError err;
    DiscosweepStatus status = discosweep_register_encoder(&fixed, &err);
    if (status == DISCOSWEEP_OK)
        status = discosweep_register_encoder(&trained, &err);
    if (status == DISCOSWEEP_OK)
        status = discosweep_run(&(DiscosweepRun){.sweep = argv[1], .out = argv[2], .report = stderr}, &err);
    if (status == DISCOSWEEP_OK)
        status = predict_pairs(argv[2], argv[3], &err);
    if (status != DISCOSWEEP_OK)
        fprintf(stderr, "%s\n", err.message);
    return (int)status;
}

/* predict_driver RESULTS (ARG1 ARG2 FRAMES1 FRAMES2)...
   Predicts each pair in a separate call through the public API, and prints the column names and the probabilities. */
#include "discosweep.h"

constexpr size_t MAX_COLUMN_COUNT = 64;

int main(int argc, char **argv)
{
    DiscosweepError err;
    DiscosweepPredictor *predictor = nullptr;
    DiscosweepStatus status = discosweep_predictor_open(argv[1], nullptr, &predictor, &err);
    size_t column_count = predictor ? discosweep_predictor_width(predictor) : 0;
    for (size_t k = 0; k < column_count; k++)
        printf("%s%c", discosweep_predictor_column(predictor, k), k + 1 < column_count ? ' ' : '\n');
    for (int i = 2; i + 3 < argc && status == DISCOSWEEP_OK && column_count <= MAX_COLUMN_COUNT; i += 4) {
        DiscosweepPair pair = {.arg1 = argv[i], .arg2 = argv[i + 1], .frames1 = argv[i + 2], .frames2 = argv[i + 3]};
        DiscosweepCorpus *corpus = nullptr;
        float probabilities[MAX_COLUMN_COUNT];
        status = discosweep_predictor_take(predictor, &pair, 1, &corpus, &err);
        if (status == DISCOSWEEP_OK)
            status = discosweep_predict(predictor, corpus, probabilities, &err);
        for (size_t k = 0; k < column_count && status == DISCOSWEEP_OK; k++)
            printf("%.8f%c", probabilities[k], k + 1 < column_count ? ' ' : '\n');
        discosweep_corpus_free(corpus);
    }
    if (status != DISCOSWEEP_OK)
        fprintf(stderr, "%s\n", err.message);
    discosweep_predictor_free(predictor);
    return (int)status;
}

/* Implements discosweep/predict.h. */
#include "discosweep/predict.h"

#include "api/builtin_models.h"
#include "api/corpus.h"
#include "workflows/inference/predictor.h"

struct DiscosweepPredictor {
    Predictor *implementation; /* owned */
};

Status discosweep_predictor_open(const char *results, const DiscosweepChoice *choice, DiscosweepPredictor **predictor,
                                 Error *err)
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    Predictor *implementation;
    TRY(predictor_open(results, registry, choice ? choice : &(const DiscosweepChoice){}, &implementation, err));
    *predictor = g_new(DiscosweepPredictor, 1);
    (*predictor)->implementation = implementation;
    return STATUS_OK;
}

void discosweep_predictor_free(DiscosweepPredictor *predictor)
{
    if (predictor)
        predictor_free(predictor->implementation);
    g_free(predictor);
}

size_t discosweep_predictor_width(const DiscosweepPredictor *predictor)
{
    return predictor->implementation->column_count;
}

const char *discosweep_predictor_column(const DiscosweepPredictor *predictor, size_t index)
{
    return predictor->implementation->column_names[index];
}

double discosweep_predictor_get_threshold(const DiscosweepPredictor *predictor, size_t index)
{
    return predictor_get_relation(predictor->implementation, index)->threshold;
}

bool discosweep_predictor_is_predicted(const DiscosweepPredictor *predictor, const float *probabilities, size_t index)
{
    return predictor_is_class_predicted(predictor->implementation, probabilities, index);
}

static Status read_pairs(const Predictor *predictor, CorpusSource source, DiscosweepCorpus **corpus_handle, Error *err)
{
    Corpus *corpus;
    TRY(model_loader_read_pairs(predictor->loader, source, &corpus, err));
    corpus_log_skipped_pairs(corpus);
    *corpus_handle = g_new(DiscosweepCorpus, 1);
    (*corpus_handle)->corpus = corpus;
    return STATUS_OK;
}

Status discosweep_predictor_read(const DiscosweepPredictor *predictor, const char *path, DiscosweepCorpus **corpus,
                                 Error *err)
{
    return read_pairs(predictor->implementation, (CorpusSource){.path = path}, corpus, err);
}

Status discosweep_predictor_take(const DiscosweepPredictor *predictor, const DiscosweepPair *pairs, size_t count,
                                 DiscosweepCorpus **corpus, Error *err)
{
    g_autofree Pair *input_pairs = g_new(Pair, count);
    for (size_t i = 0; i < count; i++)
        input_pairs[i] = (Pair){
            .id = pairs[i].id, .text = {pairs[i].arg1, pairs[i].arg2}, .frames = {pairs[i].frames1, pairs[i].frames2}};
    return read_pairs(predictor->implementation, (CorpusSource){.input_pairs = input_pairs, .input_pair_count = count},
                      corpus, err);
}

Status discosweep_predict(DiscosweepPredictor *predictor, DiscosweepCorpus *corpus, float *probabilities, Error *err)
{
    return predictor_predict_pairs(predictor->implementation, corpus->corpus, probabilities, err);
}

void discosweep_predictions_write(const DiscosweepPredictor *predictor, const DiscosweepCorpus *corpus,
                                  const float *probabilities, FILE *out)
{
    predictor_write_table(predictor->implementation, corpus->corpus, probabilities, out);
}

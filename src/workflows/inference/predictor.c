#include "workflows/inference/predictor.h"

#include <math.h>
#include <string.h>

#include "data/corpus/corpus_view.h"
#include "results/evaluation/rescoring.h"

void predictor_free(Predictor *predictor)
{
    if (!predictor)
        return;
    g_clear_pointer(&predictor->ensembles, g_ptr_array_unref);
    model_loader_free(predictor->loader);
    g_free(predictor->relations);
    g_free(predictor);
}

/* Returns the classes whose probabilities `ensemble` predicts. */
static StringList list_output_classes(const Predictor *predictor, const Ensemble *ensemble)
{
    if (strcmp(ensemble->relation, RELATION_ALL) != 0)
        return string_list_append(nullptr, ensemble->relation);
    return model_loader_get_classes(predictor->loader);
}

static void append_columns(Predictor *predictor, const Ensemble *ensemble)
{
    bool has_prefix = strcmp(ensemble->relation, RELATION_ALL) == 0 && predictor->ensembles->len > 1;
    for (StringList class_name = list_output_classes(predictor, ensemble); *class_name; class_name++) {
        g_autofree char *column_name = g_strconcat(has_prefix ? "all:" : "", *class_name, nullptr);
        predictor->column_names = string_list_append(predictor->column_names, column_name);
        predictor->column_count++;
    }
}

/* Sets `*relation` for `ensemble`, whose columns are the next to be appended. */
static Status describe_relation(const Predictor *predictor, const Ensemble *ensemble, PredictedRelation *relation,
                                Error *err)
{
    StringList class_names = list_output_classes(predictor, ensemble);
    bool is_binary = strcmp(ensemble->relation, RELATION_ALL) != 0;
    *relation =
        (PredictedRelation){{class_names, is_binary ? 2 : string_list_get_count(class_names), .is_binary = is_binary},
                            predictor->column_count,
                            NAN};
    return is_binary
               ? rescoring_find_ensemble_threshold(predictor->loader->store, ensemble->jobs, &relation->threshold, err)
               : STATUS_OK;
}

Status predictor_open(const char *path, const ModelRegistry *builtin_registry, const DiscosweepChoice *choice,
                      Predictor **predictor, Error *err)
{
    g_autoptr(Predictor) new_predictor = g_new0(Predictor, 1);
    TRY(model_loader_open(path, builtin_registry, choice, true, &new_predictor->loader, err));
    TRY(ensembles_select(new_predictor->loader, choice, nullptr, &new_predictor->ensembles, err));
    new_predictor->relations = g_new0(PredictedRelation, new_predictor->ensembles->len);
    for (size_t i = 0; i < new_predictor->ensembles->len; i++) {
        const Ensemble *ensemble = new_predictor->ensembles->pdata[i];
        PredictedRelation *relation = &new_predictor->relations[i];
        TRY(describe_relation(new_predictor, ensemble, relation, err));
        append_columns(new_predictor, ensemble);
        log_notice("%s: %s%s", ensemble->relation, ensemble_format_description(ensemble),
                   relation->task.is_binary ? string_intern_printf(", threshold %.6g", relation->threshold) : "");
    }
    *predictor = g_steal_pointer(&new_predictor);
    return STATUS_OK;
}

Status predictor_predict_pairs(Predictor *predictor, Corpus *corpus, float *probabilities, Error *err)
{
    TRY(model_loader_tokenise_pairs(predictor->loader, corpus, err));
    memset(probabilities, 0, corpus->pair_count * predictor->column_count * sizeof(float));
    Matrix all_columns = matrix_wrap_array(probabilities, corpus->pair_count, predictor->column_count);
    g_autoptr(InputContext) context = model_loader_create_context(predictor->loader, corpus);
    for (size_t i = 0, first_column = 0; i < predictor->ensembles->len; i++) {
        const Ensemble *ensemble = predictor->ensembles->pdata[i];
        size_t column_count = string_list_get_count(list_output_classes(predictor, ensemble));
        TRY(ensemble_predict(ensemble, predictor->loader, context,
                             matrix_slice_columns(all_columns, first_column, column_count), err));
        first_column += column_count;
    }
    return STATUS_OK;
}

const PredictedRelation *predictor_get_relation(const Predictor *predictor, size_t column_index)
{
    const PredictedRelation *relation = predictor->relations + predictor->ensembles->len - 1;
    while (relation->first_column > column_index)
        relation--;
    return relation;
}

/* `probabilities` are all those of one pair. */
static uint32_t predict_class(const PredictedRelation *relation, const float *probabilities)
{
    return classification_task_predict_class(&relation->task, probabilities + relation->first_column,
                                             relation->threshold);
}

bool predictor_is_class_predicted(const Predictor *predictor, const float *probabilities, size_t column_index)
{
    const PredictedRelation *relation = predictor_get_relation(predictor, column_index);
    return predict_class(relation, probabilities) ==
           (relation->task.is_binary ? 1 : column_index - relation->first_column);
}

typedef struct PredictorOutput {
    const Predictor *predictor;
    const float *probabilities; /* (pair count, predictor->column_count) */
} PredictorOutput;

/* `context` is the PredictorOutput. */
static void append_prediction(void *context, size_t pair_index, size_t column_index, GString *field)
{
    const PredictorOutput *output = context;
    size_t probability_count = output->predictor->column_count;
    const float *probabilities = output->probabilities + pair_index * probability_count;
    if (column_index < probability_count) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(field, g_ascii_formatd(digits, sizeof digits, "%.6g", probabilities[column_index]));
        return;
    }
    const PredictedRelation *relation = &output->predictor->relations[column_index - probability_count];
    uint32_t class_index = predict_class(relation, probabilities);
    g_string_append(field, !relation->task.is_binary ? relation->task.class_names[class_index]
                           : class_index             ? "1"
                                                     : "0");
}

void predictor_write_table(const Predictor *predictor, const Corpus *corpus, const float *probabilities, FILE *output)
{
    StringList column_names = predictor->column_names;
    for (size_t i = 0; i < predictor->ensembles->len; i++) {
        const Ensemble *ensemble = predictor->ensembles->pdata[i];
        column_names = string_list_append(column_names, string_intern_printf("%s_decision", ensemble->relation));
    }
    CorpusView view = {.omits_senses = true,
                       .extra_column_names = column_names,
                       .append_extra_field = append_prediction,
                       .context = &(PredictorOutput){predictor, probabilities}};
    for (size_t i = 0; i < corpus->pair_count; i++)
        view.omits_senses &= !*corpus->pairs[i].senses;
    corpus_write_table(corpus, &view, output);
}

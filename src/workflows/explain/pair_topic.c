/* The topic `pair`: the models' probabilities for one argument pair, and their attention on its frame pairs. */
#include <string.h>

#include "models/english/model/frame_component.h"
#include "models/english/model/frame_encoder.h"
#include "workflows/explain/attention_cells.h"
#include "workflows/explain/topics.h"

constexpr size_t DEFAULT_CELL_ROW_COUNT = 10; /* except in CSV and JSON, which have every cell */

typedef struct PairTopic {
    Explanation *explanation;
    uint32_t pair_index; /* in explanation->corpus */
    const uint32_t *frames[2];
    size_t frame_counts[2];
    size_t max_cell_row_count; /* for each ensemble */
    ReportTable *prediction_table, *cell_table;
} PairTopic;

/* The sums over the jobs of one ensemble. Borrows both members. */
typedef struct PairPredictionSums {
    double *weights;    /* the attention matrix */
    Row *probabilities; /* a field for each output of the task, named after its class */
} PairPredictionSums;

/* Loads the pair that the options specify into explanation->corpus, and sets `*pair_index` to its index. */
static Status load_pair(Explanation *explanation, uint32_t *pair_index, Error *err)
{
    DiscosweepPair input = explanation->options.pair;
    *pair_index = 0;
    if (input.id ? input.arg1 || input.arg2 || input.frames1 || input.frames2 : !input.arg1 || !input.arg2)
        return INPUT_ERROR(err,
                           "topic \"pair\" requires either --id, for a pair of the corpus, or both --arg1 and --arg2");
    if (!input.id) {
        Pair pair = {.id = "new", .text = {input.arg1, input.arg2}, .frames = {input.frames1, input.frames2}};
        return explanation_load_input_pair(explanation, &pair, err);
    }
    TRY(explanation_load_training_corpus(explanation, err));
    const Corpus *corpus = explanation->corpus;
    for (; *pair_index < corpus->pair_count; ++*pair_index)
        if (strcmp(corpus->pairs[*pair_index].id, input.id) == 0)
            return STATUS_OK;
    return INPUT_ERROR(
        err, "%s: no pair has the id \"%s\"; the first id is \"%s\", and \"discosweep corpus\" prints all of them",
        corpus->path, input.id, corpus->pairs[0].id);
}

static size_t get_cell_count(const PairTopic *topic)
{
    return topic->frame_counts[0] * topic->frame_counts[1];
}

static Status accumulate_job(const PairTopic *topic, const JobResult *result, PairPredictionSums *sums, Error *err)
{
    Explanation *explanation = topic->explanation;
    g_autoptr(LoadedModel) model = nullptr;
    TRY(loaded_model_load(explanation->loader, explanation->context, result, &model, err));
    uint32_t pair_index = topic->pair_index;
    Job job = *model->job;
    job.test = (Subset){.pair_indices = &pair_index, .pair_count = 1};
    LoadedModel single_pair_model = *model;
    single_pair_model.job = &job;
    size_t output_count = classification_task_get_output_count(&job.task);
    g_autofree float *probabilities = g_new(float, output_count);
    TRY(loaded_model_predict(&single_pair_model, explanation->loader, probabilities, err));
    for (size_t i = 0; i < output_count; i++) {
        const char *class_name = job.task.class_names[i];
        row_set_double(sums->probabilities, class_name,
                       row_find_double(sums->probabilities, class_name, 0) + probabilities[i]);
    }
    Encoder *encoder;
    TRY(explanation_load_frame_encoder(explanation, model, &encoder, err));
    const float *weights = frame_encoder_compute_attention(encoder, pair_index);
    for (size_t i = 0; i < get_cell_count(topic); i++)
        sums->weights[i] += weights[i];
    encoder->free(encoder);
    return STATUS_OK;
}

static void add_prediction_rows(const PairTopic *topic, const Ensemble *ensemble, const PairPredictionSums *sums)
{
    size_t output_count = sums->probabilities->field_count;
    for (size_t i = 0; i < output_count; i++) {
        Field sum = sums->probabilities->fields[i];
        Row *row = report_table_add_row(topic->prediction_table, nullptr);
        row_set_string(row, "relation", ensemble->relation);
        row_set_string(row, "class", output_count > 1 ? sum.name : "");
        row_set_double(row, "probability", sum.value.real / ensemble->jobs->len);
        row_set_string(row, "source", ensemble_format_description(ensemble));
    }
}

static Status add_ensemble_rows(const PairTopic *topic, const Ensemble *ensemble, AttentionCells *cells, Error *err)
{
    g_autofree double *weights = g_new0(double, get_cell_count(topic));
    g_autoptr(Row) probabilities = row_new();
    PairPredictionSums sums = {weights, probabilities};
    for (size_t i = 0; i < ensemble->jobs->len; i++)
        TRY(accumulate_job(topic, ensemble->jobs->pdata[i], &sums, err));
    add_prediction_rows(topic, ensemble, &sums);
    attention_cells_add_matrix(cells, ensemble->relation, g_steal_pointer(&weights), ensemble->jobs->len);
    return STATUS_OK;
}

/* Adds the text of the pair, and both tables without rows. */
static void add_blocks(PairTopic *topic)
{
    Report *report = topic->explanation->report;
    const Pair *pair = &topic->explanation->corpus->pairs[topic->pair_index];
    ReportParagraphs *arguments =
        report_add_paragraphs(report, "pair", "Pair %s%s%s%s%s", pair->id, *pair->senses ? ", " : "", pair->senses,
                              pair->split != SPLIT_NONE ? ", in " : "", split_get_name(pair->split));
    report_paragraphs_add_text(arguments, "Arg1: %s", pair->text[0]);
    report_paragraphs_add_text(arguments, "Arg2: %s", pair->text[1]);

    ReportTable *table = topic->prediction_table = report_add_table(report, "models", "Predictions");
    report_table_add_column(table, "relation", "Relation", CELL_TEXT);
    report_table_add_column(table, "class", "Class", CELL_TEXT);
    report_table_add_column(table, "probability", "Probability", CELL_THREE_DECIMALS);
    report_table_add_column(table, "source", "Model", CELL_TEXT);

    size_t cell_count = get_cell_count(topic);
    table = topic->cell_table =
        report_add_table(report, "cells", "Attention on the top %zu of %zu frame pairs; the uniform weight is %.3f",
                         MIN(topic->max_cell_row_count, cell_count), cell_count, 1 / (double)cell_count);
    report_table_add_column(table, "relation", "Relation", CELL_TEXT);
    report_table_add_column(table, "place1", nullptr, CELL_NUMBER);
    report_table_add_column(table, "frame1", "Arg1", CELL_TEXT);
    report_table_add_column(table, "place2", nullptr, CELL_NUMBER);
    report_table_add_column(table, "frame2", "Arg2", CELL_TEXT);
    report_table_add_column(table, "weight", "Weight", CELL_THREE_DECIMALS);
    report_table_add_column(table, "links", "Linked by", CELL_TEXT);
}

Status topic_explain_pair(Explanation *explanation, Error *err)
{
    const char *format = explanation->options.format ? explanation->options.format : "";
    bool is_data_format = g_ascii_strcasecmp(format, "csv") == 0 || g_ascii_strcasecmp(format, "json") == 0;
    size_t top = is_data_format ? 0 : DEFAULT_CELL_ROW_COUNT; /* 0 selects every cell */
    TRY(explanation_parse_top(explanation, 0, &top, err));
    g_autoptr(GPtrArray) ensembles = nullptr;
    TRY(explanation_select_ensembles(explanation, &explanation->options.choice, &ensembles, err));
    PairTopic topic = {.explanation = explanation, .max_cell_row_count = top ? top : SIZE_MAX};
    TRY(load_pair(explanation, &topic.pair_index, err));
    ArgumentLists frames = frame_component_get_frames(explanation->context->shared_data);
    for (size_t i = 0; i < 2; i++)
        topic.frames[i] = argument_lists_get_items(frames, topic.pair_index, i, &topic.frame_counts[i]);
    add_blocks(&topic);
    g_autoptr(AttentionCells) cells = attention_cells_new(explanation->framenet, topic.frames, topic.frame_counts,
                                                          MIN(topic.max_cell_row_count, get_cell_count(&topic)));
    for (size_t i = 0; i < ensembles->len; i++)
        TRY(add_ensemble_rows(&topic, ensembles->pdata[i], cells, err));
    size_t row_count = attention_cells_get_row_count(cells);
    if (is_data_format) {
        topic.cell_table->generator = (RowGenerator){row_count, g_steal_pointer(&cells), attention_cells_fill_row,
                                                     (GDestroyNotify)attention_cells_free};
        return STATUS_OK;
    }
    for (size_t i = 0; i < row_count; i++)
        attention_cells_fill_row(cells, i, report_table_add_row(topic.cell_table, nullptr));
    return STATUS_OK;
}

#include "workflows/errors/error_table.h"

#include "core/base/suggestion.h"
#include "core/io/quoting.h"
#include "results/evaluation/comparison_plan.h"
#include "results/evaluation/model_filter.h"
#include "results/evaluation/prediction_cache.h"
#include "results/report/report.h"
#include "workflows/inference/stored_corpus.h"

/* System A is the one that is correct, and B the one that is not. */
enum : uint8_t { SIDE_A, SIDE_B, SIDE_COUNT };

typedef struct SideColumns {
    const char *system, *prediction, *correct_count, *seed_count;
} SideColumns;

static const SideColumns SIDE_COLUMNS[SIDE_COUNT] = {{"a", "a_prediction", "a_correct_seeds", "a_seeds"},
                                                     {"b", "b_prediction", "b_correct_seeds", "b_seeds"}};

typedef struct ErrorTableBuilder {
    const DiscosweepErrors *options;
    const EvaluationInput *input;
    PredictionCache *predictions;
    GHashTable *corpora_by_name; /* owned Corpus */
    Rows *rows;
} ErrorTableBuilder;

/* Removes the `comparisons` whose TestGroup does not have `value`, unless that is nullptr, in the string member at
   `member_offset`. */
static Status filter_comparisons(GPtrArray *comparisons, size_t member_offset, const char *noun, const char *value,
                                 Error *err)
{
    StringList values = nullptr;
    for (guint i = 0; value && i < comparisons->len;) {
        const TestGroup *group = ((const Comparison *)comparisons->pdata[i])->a->system->group;
        const char *member = G_STRUCT_MEMBER(const char *, group, member_offset);
        if (*member && !string_list_contains(values, member))
            values = string_list_append(values, member);
        if (g_ascii_strcasecmp(member, value) == 0)
            i++;
        else
            g_ptr_array_remove_index(comparisons, i);
    }
    if (comparisons->len || !value)
        return STATUS_OK;
    return INPUT_ERROR(err, "these models have no results for the %s \"%s\"; %s", noun, value,
                       values ? suggestion_format_hint(value, values) : "the sweep has no corpora:");
}

/* Adds to `comparisons` those of `plan` that `options` selects. */
static Status select_comparisons(const DiscosweepErrors *options, const ComparisonPlan *plan, GPtrArray *comparisons,
                                 Error *err)
{
    for (size_t i = 0; i < plan->comparisons->len; i++) {
        Comparison *comparison = &g_array_index(plan->comparisons, Comparison, i);
        if (comparison->is_reported && comparison->scored_class == ALL_CLASSES && comparison_has_results(comparison))
            g_ptr_array_add(comparisons, comparison);
    }
    if (!comparisons->len)
        return INPUT_ERROR(err, "%s: a model has no finished seed; finish the run first", options->results);
    TRY(filter_comparisons(comparisons, offsetof(TestGroup, corpus), "corpus", options->corpus, err));
    TRY(filter_comparisons(comparisons, offsetof(TestGroup, test_corpus), "test corpus", options->test_corpus, err));
    return filter_comparisons(comparisons, offsetof(TestGroup, relation), "relation", options->relation, err);
}

static Status load_corpus(ErrorTableBuilder *builder, const TestGroup *group, const Corpus **corpus, Error *err)
{
    *corpus = g_hash_table_lookup(builder->corpora_by_name, group->test_corpus);
    if (*corpus)
        return STATUS_OK;
    if (builder->options->pairs && g_hash_table_size(builder->corpora_by_name))
        return INPUT_ERROR(err, "--pairs is the path of one corpus; select it with --test-corpus");
    const SweepRecord *sweep = builder->input->sweep;
    g_autoptr(GPtrArray) data_options = data_options_select_corpus(sweep->data_options, group->test_corpus);
    g_autoptr(GPtrArray) inputs = input_records_select_corpus(sweep->inputs, group->test_corpus);
    if (builder->options->pairs)
        stored_corpus_replace_option(data_options, DATASET_INPUT_NAME, builder->options->pairs);
    Corpus *new_corpus;
    TRY(stored_corpus_read(builder->input->path, data_options, inputs, &new_corpus, err));
    g_hash_table_insert(builder->corpora_by_name, (void *)group->test_corpus, new_corpus);
    *corpus = new_corpus;
    if (new_corpus->pair_count != group->examples->senses->row_count)
        return INPUT_ERROR(err, "%s: /examples has %zu pairs, but %s has %zu; restore the file from a copy",
                           builder->input->path, group->examples->senses->row_count, new_corpus->path,
                           new_corpus->pair_count);
    return STATUS_OK;
}

/* Sets the columns of `side` in `row`. Returns whether most seeds are correct for SIDE_A, or incorrect for SIDE_B. The
   prediction is the most frequent class among those seeds. */
static bool add_votes(const ModelSelection *selection, size_t side, uint32_t test_index, Row *row)
{
    const TestSet *test_set = &selection->system->group->test_set;
    size_t vote_counts[MAX_CLASSES] = {}, majority_count = 0, run_count = model_selection_get_run_count(selection);
    size_t predicted_class = 0;
    for (size_t seed_index = 0; seed_index < run_count; seed_index++) {
        uint8_t class_index = selection->predicted_classes[seed_index][test_index];
        if (label_has_class(test_set->labels[test_index], class_index) != (side == SIDE_A))
            continue;
        majority_count++;
        if (++vote_counts[class_index] > vote_counts[predicted_class])
            predicted_class = class_index;
    }
    if (2 * majority_count <= run_count)
        return false;
    const ClassificationTask *task = &test_set->task;
    row_set_string(row, SIDE_COLUMNS[side].system, selection->name);
    row_set_string(row, SIDE_COLUMNS[side].prediction,
                   task->is_binary ? string_intern_printf("%s%s", predicted_class ? "" : "not ", task->class_names[0])
                                   : task->class_names[predicted_class]);
    row_set_integer(row, SIDE_COLUMNS[side].correct_count,
                    (int64_t)(side == SIDE_A ? majority_count : run_count - majority_count));
    row_set_integer(row, SIDE_COLUMNS[side].seed_count, (int64_t)run_count);
    return true;
}

static Status add_rows(ErrorTableBuilder *builder, const Comparison *comparison, Error *err)
{
    const TestGroup *group = comparison->a->system->group;
    const ModelSelection *selections[SIDE_COUNT] = {builder->options->correct ? comparison->a : nullptr,
                                                    builder->options->correct ? comparison->b : comparison->a};
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (selections[side])
            TRY(prediction_cache_load_selection(builder->predictions, (ModelSelection *)selections[side], err));
    const Corpus *corpus;
    TRY(load_corpus(builder, group, &corpus, err));
    for (size_t i = 0; i < corpus->pair_count; i++) {
        uint32_t test_index = group->test_index_by_example[i];
        if (test_index == NOT_IN_TEST_SET)
            continue;
        g_autoptr(Row) row = row_new();
        bool is_listed = true;
        for (size_t side = 0; side < SIDE_COUNT; side++)
            is_listed = is_listed && (!selections[side] || add_votes(selections[side], side, test_index, row));
        if (!is_listed)
            continue;
        const Pair *pair = &corpus->pairs[i];
        const char *const fields[][2] = {{"corpus", group->corpus},     {"test_corpus", group->test_corpus},
                                         {"relation", group->relation}, {"id", pair->id},
                                         {"doc", pair->document},       {"sense", pair->senses},
                                         {"arg1", pair->raw_text[0]},   {"arg2", pair->raw_text[1]}};
        for (size_t k = 0; k < G_N_ELEMENTS(fields); k++)
            row_set_string(row, fields[k][0], fields[k][1]);
        g_ptr_array_add(builder->rows, g_steal_pointer(&row));
    }
    return STATUS_OK;
}

static void add_columns(ReportTable *table, StringList names, CellStyle style)
{
    for (; *names; names++)
        report_table_add_column(table, *names, *names, style);
}

static void add_all_columns(ReportTable *table, const DiscosweepErrors *options, bool has_corpora)
{
    if (has_corpora)
        add_columns(table, STRING_LIST("corpus", "test_corpus"), CELL_TEXT);
    add_columns(table, STRING_LIST("relation", "id", "doc", "sense"), CELL_TEXT);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        if (!(side == SIDE_A ? options->correct : options->incorrect))
            continue;
        const SideColumns *names = &SIDE_COLUMNS[side];
        add_columns(table, STRING_LIST(names->system, names->prediction), CELL_TEXT);
        add_columns(table, STRING_LIST(names->correct_count, names->seed_count), CELL_NUMBER);
    }
    add_columns(table, STRING_LIST("arg1", "arg2"), CELL_TEXT);
}

/* Writes the header if `row` is nullptr. */
static void write_tsv_row(const ReportTable *table, const Row *row, FILE *out)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < table->columns->len; i++) {
        const char *key = g_array_index(table->columns, ReportColumn, i).key;
        GString *text = g_string_new(nullptr);
        value_append_text(text, row ? row_get_value(row, key) : value_from_string(key));
        g_ptr_array_add(fields, g_string_free(text, false));
    }
    quoting_write_tsv_row(out, (StringList)fields->pdata, fields->len);
}

static Status write_table(const Report *report, const ReportTable *table, const char *format, FILE *out, Error *err)
{
    if (!format || g_ascii_strcasecmp(format, "tsv") == 0) {
        write_tsv_row(table, nullptr, out);
        for (size_t i = 0; i < table->rows->len; i++)
            write_tsv_row(table, rows_get_row(table->rows, i), out);
        return STATUS_OK;
    }
    g_autoptr(GString) text = g_string_new(nullptr);
    TRY(report_render(report, format, text, err));
    fputs(text->str, out);
    return STATUS_OK;
}

static Status check_models(const DiscosweepErrors *options, Error *err)
{
    if (!options->correct && !options->incorrect)
        return INPUT_ERROR(err, "%s: no model to analyse; specify --correct, --incorrect or both", options->results);
    if (!g_ascii_strcasecmp(options->correct ? options->correct : "", CHANCE_NAME) ||
        !g_ascii_strcasecmp(options->incorrect ? options->incorrect : "", CHANCE_NAME))
        return INPUT_ERROR(err, "\"%s\" has no predictions for single pairs; specify a model", CHANCE_NAME);
    return STATUS_OK;
}

Status error_table_write(const DiscosweepErrors *options, const ModelRegistry *registry, FILE *out, Error *err)
{
    TRY(check_models(options, err));
    g_autoptr(ResultStore) store = nullptr;
    TRY(result_store_open(options->results, STORE_READ, &store, err));
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(store, registry, &input, err));
    g_autoptr(RunIndex) index = run_index_new(input, input->plan);
    /* The comparisons of a single model with the random baseline list each of its systems once. */
    const char *systems[] = {options->correct ? options->correct : options->incorrect,
                             options->correct && options->incorrect ? options->incorrect : CHANCE_NAME};
    g_autoptr(ComparisonPlan) plan = nullptr;
    TRY(comparison_plan_new(input, index, systems, &plan, err));
    g_autoptr(GPtrArray) comparisons = g_ptr_array_new();
    TRY(select_comparisons(options, plan, comparisons, err));

    g_autoptr(Report) report = report_new("Error analysis");
    ReportTable *table = report_add_table(
        report, "errors", "Test pairs that %s%s%s%s%s", options->correct ? "most seeds of " : "",
        options->correct ? string_intern_printf("%s get right", options->correct) : "",
        options->correct && options->incorrect ? " and " : "", options->incorrect ? "most seeds of " : "",
        options->incorrect ? string_intern_printf("%s get wrong", options->incorrect) : "");
    add_all_columns(table, options, input->sweep->corpora->len > 0);
    g_autoptr(PredictionCache) predictions = prediction_cache_new(input);
    g_autoptr(GHashTable) corpora =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)corpus_free);
    ErrorTableBuilder builder = {options, input, predictions, corpora, table->rows};
    for (size_t i = 0; i < comparisons->len; i++)
        TRY(add_rows(&builder, comparisons->pdata[i], err));
    TRY(write_table(report, table, options->format, out, err));
    log_notice("Listed %u pair%s.", table->rows->len, string_get_plural_suffix(table->rows->len));
    return STATUS_OK;
}

#include "workflows/importer/prediction_importer.h"

#include <string.h>

#include "models/training/job_scores.h"

/* The accepted names of each key column. The first is also the name of its command-line option. */
static const char *const KEY_COLUMN_NAMES[JOB_KEY_COUNT][3] = {
    [JOB_KEY_SYSTEM] = {"system", "model"},
    [JOB_KEY_RELATION] = {"relation"},
    [JOB_KEY_SEED] = {"seed"},
    [JOB_KEY_FOLD] = {"fold"},
};

/* In order of preference: a table that has both "prediction" and "label" has the gold label in the latter. */
static const char *const LABEL_COLUMN_NAMES[] = {"prediction", "predicted", "pred", "predicted_label",
                                                 "pred_label", "label",     nullptr};

typedef struct PredictionImporter {
    ImportCorpora *corpora;
    const char *default_corpus; /* from --corpus, or the only one; otherwise nullptr */
    bool has_corpus_option;
    const char *default_key_fields[JOB_KEY_COUNT]; /* from the options; nullptr where a column is expected */
    size_t skipped_row_count;                      /* rows for pairs that are in neither dev nor test */
} PredictionImporter;

/* The state while one table is read. */
typedef struct ImportTable {
    PredictionTable rows;
    size_t corpus_column, test_corpus_column;      /* or TABLE_NO_COLUMN */
    size_t label_column;                           /* or TABLE_NO_COLUMN */
    const char *default_key_fields[JOB_KEY_COUNT]; /* for the keys that have no column */
    ImportCorpus *corpus;                          /* of the current row. The next two members are for this corpus. */
    size_t key_columns[JOB_KEY_COUNT];             /* or TABLE_NO_COLUMN */
    StringList implied_relations; /* without a relation column or option: every row applies to each of these */
    GHashTable *jobs_by_key;      /* unparsed key fields -> ImportedJob, so that each key is parsed once */
    GString *key;                 /* the key fields of the current row, joined */
} ImportTable;

static void import_table_clear(ImportTable *table)
{
    prediction_table_clear(&table->rows);
    g_hash_table_unref(table->jobs_by_key);
    g_string_free(table->key, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportTable, import_table_clear)

/* Returns those of `names` that are columns of `rows`, or nullptr if there are none. */
static StringList list_columns(const PredictionTable *rows, StringList names)
{
    StringList columns = nullptr;
    for (; *names; names++)
        if (table_reader_find_column(rows->reader, *names) != TABLE_NO_COLUMN)
            columns = string_list_append(columns, *names);
    return columns;
}

/* A table with any probabilities is not read as labels, since its label column may contain the gold labels. */
static bool has_probability_column(const ImportTable *table)
{
    return prediction_table_find_probability_column(&table->rows) != TABLE_NO_COLUMN ||
           list_columns(&table->rows, dataset_get_class_names(table->corpus->dataset));
}

/* Returns the plan's only relation, or else those that have their own probability column, as `predict` writes them.
   Labels imply RELATION_ALL, as does a column for every class if there is no sweep. Returns nullptr otherwise. */
static StringList infer_relations(const PredictionImporter *importer, const ImportTable *table)
{
    bool has_sweep = !importer->corpora->is_without_sweep;
    StringList candidates = has_sweep ? vocabulary_get_words(table->corpus->planned_relations)
                                      : dataset_get_class_names(table->corpus->dataset);
    if (has_sweep && string_list_get_count(candidates) == 1)
        return candidates;
    if (prediction_table_find_probability_column(&table->rows) != TABLE_NO_COLUMN)
        return nullptr;
    StringList relations = list_columns(&table->rows, candidates);
    bool has_all_classes = !has_sweep && relations && relations[1] &&
                           string_list_get_count(relations) == string_list_get_count(candidates);
    if (has_all_classes || (!relations && table->label_column != TABLE_NO_COLUMN))
        return string_list_intern(STRING_LIST(RELATION_ALL));
    return relations;
}

/* Returns the name of the file at `path` without its extension. Interned. */
static const char *get_file_stem(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    char *extension = strrchr(name, '.');
    if (extension && extension != name)
        *extension = '\0';
    return string_intern(name);
}

/* Without a sweep, a table is by default one run of a system that is named after its file. */
static const char *get_implied_field(const PredictionImporter *importer, const ImportTable *table, JobKey key)
{
    if (!importer->corpora->is_without_sweep)
        return nullptr;
    return key == JOB_KEY_SYSTEM ? get_file_stem(table_reader_get_file_name(table->rows.reader))
           : key == JOB_KEY_SEED ? "1"
                                 : nullptr;
}

static Status find_key_columns(const PredictionImporter *importer, ImportTable *table, Error *err)
{
    table->implied_relations = nullptr;
    for (JobKey key = 0; key < JOB_KEY_COUNT; key++) {
        const char *name = KEY_COLUMN_NAMES[key][0];
        table->key_columns[key] = prediction_table_find_column(&table->rows, KEY_COLUMN_NAMES[key]);
        bool has_column = table->key_columns[key] != TABLE_NO_COLUMN;
        bool has_default = key == JOB_KEY_FOLD ? dataset_get_fold_count(table->corpus->dataset) == 1
                                               : importer->default_key_fields[key] != nullptr;
        if (has_column && has_default && key != JOB_KEY_FOLD)
            return PREDICTION_ROW_ERROR(&table->rows, err, "both a column and --%s specify the %s; remove one of them",
                                        name, name);
        table->default_key_fields[key] =
            has_default ? importer->default_key_fields[key] : get_implied_field(importer, table, key);
        if (has_column || table->default_key_fields[key])
            continue;
        if (key == JOB_KEY_FOLD)
            return PREDICTION_ROW_ERROR(&table->rows, err,
                                        "no column \"fold\", but the results use cross-validation; --template prints "
                                        "the pairs of each fold");
        if (key == JOB_KEY_RELATION)
            table->implied_relations = infer_relations(importer, table);
        if (key == JOB_KEY_RELATION && !table->implied_relations && table->label_column == TABLE_NO_COLUMN &&
            !has_probability_column(table))
            return PREDICTION_ROW_ERROR(&table->rows, err,
                                        "no column \"label\" or \"probability\"; add one, with the predictions");
        if (key != JOB_KEY_RELATION || !table->implied_relations)
            return PREDICTION_ROW_ERROR(&table->rows, err, "no column \"%s\"; add it, or specify --%s", name, name);
    }
    return STATUS_OK;
}

static Status find_job(ImportTable *table, const char *const key_fields[JOB_KEY_COUNT], ImportedJob **job, Error *err)
{
    g_string_assign(table->key, table->corpus->name);
    g_string_append_c(table->key, '\n');
    for (JobKey key = 0; key < JOB_KEY_COUNT; key++)
        g_string_append_c(g_string_append(table->key, key_fields[key]), '\n');
    *job = g_hash_table_lookup(table->jobs_by_key, table->key->str);
    if (*job)
        return STATUS_OK;
    if (imported_job_set_resolve_job(table->corpus->jobs, key_fields, job, err) != STATUS_OK) {
        prediction_table_add_location(&table->rows, err);
        return STATUS_BAD_INPUT;
    }
    g_hash_table_insert(table->jobs_by_key, g_strdup(table->key->str), *job);
    (*job)->source_name = string_intern(table_reader_get_file_name(table->rows.reader));
    Status status = external_predictions_select_columns(&(*job)->predictions, &table->rows, err);
    if (status == STATUS_OK || table->label_column == TABLE_NO_COLUMN || has_probability_column(table))
        return status;
    external_predictions_select_label_column(&(*job)->predictions, table->label_column);
    row_set_integer((*job)->result->spec.fields, PREDICTS_LABELS_FIELD, 1);
    return STATUS_OK;
}

static Status add_row_to_job(PredictionImporter *importer, ImportTable *table,
                             const char *const key_fields[JOB_KEY_COUNT], uint32_t pair_index, Error *err)
{
    ImportedJob *job;
    TRY(find_job(table, key_fields, &job, err));
    if (external_predictions_is_required(&job->predictions, pair_index))
        return external_predictions_store_row(&job->predictions, &table->rows, pair_index, err);
    importer->skipped_row_count++;
    return STATUS_OK;
}

static Status import_row(PredictionImporter *importer, ImportTable *table, uint32_t pair_index, Error *err)
{
    const char *key_fields[JOB_KEY_COUNT];
    for (JobKey key = 0; key < JOB_KEY_COUNT; key++)
        key_fields[key] = table->key_columns[key] == TABLE_NO_COLUMN
                              ? table->default_key_fields[key]
                              : table_reader_get_field(table->rows.reader, table->key_columns[key]);
    if (!*key_fields[JOB_KEY_FOLD] &&
        dataset_get_fold_count(table->corpus->dataset) == 1) /* other corpora may have folds */
        key_fields[JOB_KEY_FOLD] = "0";
    if (!table->implied_relations)
        return add_row_to_job(importer, table, key_fields, pair_index, err);
    for (StringList relation = table->implied_relations; *relation; relation++) {
        key_fields[JOB_KEY_RELATION] = *relation;
        TRY(add_row_to_job(importer, table, key_fields, pair_index, err));
    }
    return STATUS_OK;
}

static Status select_corpus(PredictionImporter *importer, ImportTable *table, const char *name, Error *err)
{
    if (table->corpus && g_str_equal(table->corpus->name, name))
        return STATUS_OK;
    Status status = import_corpora_load(importer->corpora, name, &table->corpus, err);
    if (status != STATUS_OK && table->corpus_column != TABLE_NO_COLUMN)
        prediction_table_add_location(&table->rows, err);
    return status == STATUS_OK ? find_key_columns(importer, table, err) : status;
}

/* Without `corpora:`, columns with these names are the user's own. */
static Status find_corpus_columns(PredictionImporter *importer, ImportTable *table, Error *err)
{
    bool has_corpora = **importer->corpora->names;
    table->corpus_column = has_corpora ? table_reader_find_column(table->rows.reader, CORPUS_SETTING) : TABLE_NO_COLUMN;
    table->test_corpus_column =
        has_corpora ? table_reader_find_column(table->rows.reader, "test_corpus") : TABLE_NO_COLUMN;
    if (table->corpus_column != TABLE_NO_COLUMN)
        return importer->has_corpus_option
                   ? PREDICTION_ROW_ERROR(&table->rows, err,
                                          "both a column and --corpus specify the corpus; remove one of them")
                   : STATUS_OK;
    if (!importer->default_corpus)
        return PREDICTION_ROW_ERROR(&table->rows, err, "no column \"corpus\"; add it, or specify --corpus");
    return select_corpus(importer, table, importer->default_corpus, err);
}

/* Sets table->corpus and `*pair_index` for the current row. */
static Status find_pair(PredictionImporter *importer, ImportTable *table, uint32_t *pair_index, Error *err)
{
    TableReader *reader = table->rows.reader;
    if (table->corpus_column != TABLE_NO_COLUMN)
        TRY(select_corpus(importer, table, table_reader_get_field(reader, table->corpus_column), err));
    const char *test_corpus =
        table->test_corpus_column == TABLE_NO_COLUMN ? "" : table_reader_get_field(reader, table->test_corpus_column);
    if (*test_corpus && g_ascii_strcasecmp(test_corpus, table->corpus->name) != 0)
        return PREDICTION_ROW_ERROR(&table->rows, err,
                                    "test_corpus is \"%.100s\", but only predictions on the training corpus can be "
                                    "imported; remove these rows, or run the model under programs:",
                                    test_corpus);
    return prediction_table_find_pair(&table->rows, table->corpus->pair_lookup, pair_index, err);
}

static Status read_table(PredictionImporter *importer, const char *path, Error *err)
{
    g_auto(ImportTable) table = {.jobs_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
                                 .key = g_string_new(nullptr)};
    TRY(prediction_table_open(path, nullptr, &table.rows, err));
    table.label_column = prediction_table_find_column(&table.rows, LABEL_COLUMN_NAMES);
    TRY(find_corpus_columns(importer, &table, err));
    while (true) {
        bool has_row;
        uint32_t pair_index;
        TRY(table_reader_read_row(table.rows.reader, &has_row, err));
        if (!has_row)
            break;
        TRY(find_pair(importer, &table, &pair_index, err));
        TRY(import_row(importer, &table, pair_index, err));
    }
    if (!g_hash_table_size(table.jobs_by_key))
        return INPUT_ERROR(err, "%s: the table has a header but no rows; provide a row for each dev and test pair",
                           table_reader_get_file_name(table.rows.reader));
    return STATUS_OK;
}

Status prediction_importer_read_tables(const DiscosweepImport *options, ImportCorpora *corpora, Error *err)
{
    const char *only_corpus = corpora->names[1] ? nullptr : corpora->names[0];
    PredictionImporter importer = {
        .corpora = corpora,
        .default_corpus = options->corpus ? options->corpus : only_corpus,
        .has_corpus_option = options->corpus != nullptr,
        .default_key_fields = {[JOB_KEY_SYSTEM] = options->system,
                               [JOB_KEY_RELATION] = options->relation,
                               [JOB_KEY_SEED] = options->seed,
                               [JOB_KEY_FOLD] = "0"},
    };
    for (StringList path = options->tables; *path; path++)
        TRY(read_table(&importer, *path, err));
    for (size_t i = 0; i < corpora->loaded->len; i++)
        TRY(imported_job_set_compute_scores(((ImportCorpus *)corpora->loaded->pdata[i])->jobs, err));
    if (importer.skipped_row_count)
        log_notice("Skipped %zu row%s for pairs that are in neither dev nor test.", importer.skipped_row_count,
                   string_get_plural_suffix(importer.skipped_row_count));
    return STATUS_OK;
}

#include "core/schema/sweep_record.h"

#include <string.h>

#include "core/schema/hdf5_paths.h"

const char *const SWEEP_RECORD_GROUPS[] = {PATH_PLAN,     PATH_INPUTS,   PATH_DATA,    PATH_DECLARED, PATH_ASSIGNED,
                                           PATH_EXAMPLES, PATH_ANALYSES, PATH_CORPORA, nullptr};

SweepRecord *sweep_record_new()
{
    SweepRecord *record = g_new(SweepRecord, 1);
    *record = (SweepRecord){.metadata = sweep_metadata_new(),
                            .plan = plan_entry_array_new(),
                            .inputs = input_record_array_new(),
                            .data_options = data_option_array_new(),
                            .corpora = corpus_description_array_new(),
                            .declarations = model_declaration_array_new(),
                            .history = analysis_record_array_new(),
                            .assigned_ids = g_array_new(false, false, sizeof(JobId)),
                            .examples = array_map_new()};
    record->metadata->program = string_intern(PROGRAM_NAME);
    record->metadata->format_version = FORMAT_VERSION;
    return record;
}

void sweep_record_free(SweepRecord *record)
{
    if (!record)
        return;
    sweep_metadata_free(record->metadata);
    GPtrArray *tables[] = {record->plan,    record->inputs,       record->data_options,
                           record->corpora, record->declarations, record->history};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_clear_pointer(&tables[i], g_ptr_array_unref);
    g_array_unref(record->assigned_ids);
    array_map_free(record->examples);
    g_free(record);
}

void sweep_record_write_tables(const SweepRecord *record, ArrayMap *tables)
{
    records_write_table(&INPUT_RECORD_SCHEMA, record->inputs, tables, PATH_INPUTS);
    array_map_link_prefix(tables, "", record->examples, "");
    records_write_table(&DATA_OPTION_SCHEMA, record->data_options, tables, PATH_DATA);
    records_write_table(&CORPUS_DESCRIPTION_SCHEMA, record->corpora, tables, PATH_CORPORA);
    records_write_table(&MODEL_DECLARATION_SCHEMA, record->declarations, tables, PATH_DECLARED);
    records_write_table(&ANALYSIS_RECORD_SCHEMA, record->history, tables, PATH_ANALYSES);
    records_write_table(&PLAN_ENTRY_SCHEMA, record->plan, tables, PATH_PLAN);
    g_autofree const char **ids = g_new(const char *, record->assigned_ids->len);
    for (size_t i = 0; i < record->assigned_ids->len; i++)
        ids[i] = g_array_index(record->assigned_ids, JobId, i).text;
    if (record->assigned_ids->len)
        array_map_put_strings(tables, PATH_ASSIGNED "/id", ids, record->assigned_ids->len);
}

static Status read_assigned_ids(ArrayMap *tables, GArray *assigned_ids, Error *err)
{
    if (!array_map_has_prefix(tables, PATH_ASSIGNED "/"))
        return STATUS_OK;
    const Array *ids;
    TRY(array_map_require_array(tables, PATH_ASSIGNED "/id", ARRAY_STRING, ANY_EXTENT, 0, &ids, err));
    for (size_t i = 0; i < ids->row_count; i++) {
        JobId id = job_id_from_string(array_get_string(ids, i));
        g_array_append_val(assigned_ids, id);
    }
    return STATUS_OK;
}

static void copy_array(ArrayMap *map, const Array *array)
{
    const Array *existing = array_map_find_array(map, "%s", array->name);
    if (existing && existing->byte_count == array->byte_count && existing->row_count == array->row_count &&
        (!array->byte_count || memcmp(existing->data, array->data, array->byte_count) == 0))
        return;
    Array copy = *array;
    copy.data = g_memdup2(array->data, array->byte_count);
    array_map_take_ownership(map, (void *)copy.data, g_free);
    array_map_link_array(map, array->name, &copy);
}

/* Copies the string vectors `columns` of the examples table `table_name` of `corpus`, which must have equal lengths. */
static Status read_examples(ArrayMap *tables, const char *corpus, const char *table_name, StringList columns,
                            ArrayMap *examples, Error *err)
{
    for (size_t row_count = ANY_EXTENT; *columns; columns++) {
        const char *name = string_intern_printf("%s%s/%s", corpus_get_examples_prefix(corpus), table_name, *columns);
        const Array *column;
        TRY(array_map_require_array(tables, name, ARRAY_STRING, row_count, 0, &column, err));
        row_count = column->row_count;
        copy_array(examples, column);
    }
    return STATUS_OK;
}

static bool has_examples(const ArrayMap *tables, const char *corpus, const char *table_name)
{
    return array_map_has_prefix(tables, string_intern_printf("%s%s/", corpus_get_examples_prefix(corpus), table_name));
}

static Status read_corpus_examples(ArrayMap *tables, const char *corpus, SweepRecord *record, Error *err)
{
    const JobSpec *first_job = sweep_record_find_first_job(record, corpus);
    StringList columns = string_list_intern(STRING_LIST("id", "doc", "sense", "split"));
    if (array_map_find_array(tables, "%sall/" COLUMN_TEXT_HASH, corpus_get_examples_prefix(corpus)))
        columns = string_list_append(columns, COLUMN_TEXT_HASH);
    for (StringList name = record->metadata->slice_names; name && *name; name++) {
        const char *column = string_intern_printf(COLUMN_SLICE_PREFIX "%s", *name);
        if (first_job || array_map_find_array(tables, "%sall/%s", corpus_get_examples_prefix(corpus), column))
            columns = string_list_append(columns, column);
    }
    TRY(read_examples(tables, corpus, "all", columns, record->examples, err));
    if ((first_job && !first_job->fold_count) || has_examples(tables, corpus, "test")) {
        TRY(read_examples(tables, corpus, "dev", STRING_LIST("id", "doc", "sense"), record->examples, err));
        TRY(read_examples(tables, corpus, "test", STRING_LIST("id", "doc", "sense"), record->examples, err));
    }
    for (size_t i = 0; *corpus && i < record->corpora->len; i++) {
        const char *name = corpus_get_overlap_table_name(((const CorpusDescription *)record->corpora->pdata[i])->name);
        if (array_map_find_array(tables, "%s%s/id", corpus_get_examples_prefix(corpus), name))
            TRY(read_examples(tables, corpus, name, STRING_LIST("id"), record->examples, err));
    }
    return STATUS_OK;
}

/* An error message starts with the HDF5 path, without its leading slash. */
static Status read_vectors(const ArrayMap *source, SweepRecord *record, Error *err)
{
    g_autoptr(ArrayMap) tables = array_map_new();
    array_map_link_prefix(tables, "", source, "");
    if (!record->plan->len)
        return INPUT_ERROR(err, PATH_PLAN " is missing");
    if (!record->corpora->len || has_examples(tables, "", "all"))
        TRY(read_corpus_examples(tables, "", record, err));
    for (size_t i = 0; i < record->corpora->len; i++)
        TRY(read_corpus_examples(tables, ((const CorpusDescription *)record->corpora->pdata[i])->name, record, err));
    return read_assigned_ids(tables, record->assigned_ids, err);
}

/* Returns a copy of `attributes`. In a file of release 0.1.0, which has no threshold_rule, an attribute with one of the
   newer names belongs to the user, and gets the suffix "_user". */
static Row *rename_user_attributes(const Row *attributes)
{
    Row *renamed = row_copy(attributes);
    for (size_t i = 0; !row_find_value(attributes, "threshold_rule") && i < renamed->field_count; i++)
        if (string_list_contains(STRING_LIST("metric", "slices", "display_names"), renamed->fields[i].name))
            renamed->fields[i].name = string_intern_printf("%s_user", renamed->fields[i].name);
    return renamed;
}

Status sweep_record_read(const Row *attributes, const ArrayMap *tables, SweepRecord **record, Error *err)
{
    g_autoptr(SweepRecord) result = sweep_record_new();
    g_clear_pointer(&result->metadata, sweep_metadata_free);
    g_autoptr(Row) renamed_attributes = rename_user_attributes(attributes);
    if (record_from_row(&SWEEP_METADATA_SCHEMA, renamed_attributes, &result->metadata, err) != STATUS_OK)
        return INPUT_ERROR(err, "attribute %s", err->message);
    TRY(records_read_table(&PLAN_ENTRY_SCHEMA, tables, PATH_PLAN, result->plan, err));
    TRY(records_read_table(&INPUT_RECORD_SCHEMA, tables, PATH_INPUTS, result->inputs, err));
    TRY(records_read_table(&DATA_OPTION_SCHEMA, tables, PATH_DATA, result->data_options, err));
    TRY(records_read_table(&MODEL_DECLARATION_SCHEMA, tables, PATH_DECLARED, result->declarations, err));
    if (array_map_find_array(tables, PATH_INPUTS "/corpus")) /* otherwise the name is free for users */
        TRY(records_read_table(&CORPUS_DESCRIPTION_SCHEMA, tables, PATH_CORPORA, result->corpora, err));
    if (result->metadata->threshold_rule.kind != THRESHOLD_UNSET) /* in release 0.1.0, the name was free for users */
        TRY(records_read_table(&ANALYSIS_RECORD_SCHEMA, tables, PATH_ANALYSES, result->history, err));
    if (read_vectors(tables, result, err) != STATUS_OK)
        return INPUT_ERROR(err, "/%s", err->message);
    *record = g_steal_pointer(&result);
    return STATUS_OK;
}

StringList sweep_record_get_classes(const SweepRecord *record, const char *corpus)
{
    const CorpusDescription *description = corpus_descriptions_find(record->corpora, corpus);
    return description ? description->classes : string_list_intern(*corpus ? nullptr : record->metadata->classes);
}

const Array *sweep_record_find_examples(const SweepRecord *record, const char *corpus, const char *table_name,
                                        const char *column)
{
    return array_map_find_array(record->examples, "%s%s/%s", corpus_get_examples_prefix(corpus), table_name, column);
}

StringList sweep_record_list_training_corpora(const SweepRecord *record)
{
    StringList corpora = string_list_intern(nullptr);
    for (size_t i = 0; i < record->plan->len; i++) {
        const char *corpus = job_spec_get_corpus(&((const PlanEntry *)record->plan->pdata[i])->spec);
        if (!string_list_contains(corpora, corpus))
            corpora = string_list_append(corpora, corpus);
    }
    return corpora;
}

const JobSpec *sweep_record_find_first_job(const SweepRecord *record, const char *corpus)
{
    for (size_t i = 0; i < record->plan->len; i++) {
        const JobSpec *spec = &((const PlanEntry *)record->plan->pdata[i])->spec;
        if (g_str_equal(job_spec_get_corpus(spec), corpus))
            return spec;
    }
    return nullptr;
}

void sweep_record_add_corpora(SweepRecord *record, const SweepRecord *source)
{
    for (size_t i = 0; i < source->corpora->len; i++)
        corpus_descriptions_put(record->corpora, source->corpora->pdata[i]);
    for (size_t i = 0; i < array_map_get_count(source->examples); i++)
        copy_array(record->examples, array_map_get_array(source->examples, i));
}

void sweep_record_add_missing_slices(SweepRecord *record)
{
    for (StringList corpus = sweep_record_list_training_corpora(record); *corpus; corpus++) {
        const Array *ids = sweep_record_find_examples(record, *corpus, "all", "id");
        for (StringList name = record->metadata->slice_names; ids && name && *name; name++) {
            const char *path =
                string_intern_printf("%sall/" COLUMN_SLICE_PREFIX "%s", corpus_get_examples_prefix(*corpus), *name);
            if (array_map_find_array(record->examples, "%s", path))
                continue;
            g_autofree const char **values = g_new(const char *, ids->row_count);
            for (size_t i = 0; i < ids->row_count; i++)
                values[i] = "";
            array_map_put_strings(record->examples, path, values, ids->row_count);
            log_notice("the corpus \"%s\" was run without slices by %s; run the merged sweep to add them.", *corpus,
                       *name);
        }
    }
}

static ContentId get_pairs_hash(const SweepRecord *record, const char *corpus)
{
    const InputRecord *input = input_records_find_in_corpus(record->inputs, corpus, INPUT_DATA, "pairs");
    return input ? input->hash : (ContentId){};
}

const JobSpec *sweep_record_find_job_on_same_pairs(const SweepRecord *record, const char *corpus)
{
    const JobSpec *job = sweep_record_find_first_job(record, corpus);
    if (job)
        return job;
    for (StringList name = sweep_record_list_training_corpora(record); *name; name++)
        if (content_id_is_equal(get_pairs_hash(record, *name), get_pairs_hash(record, corpus)))
            return sweep_record_find_first_job(record, *name);
    return nullptr;
}

GPtrArray *sweep_record_list_imported_jobs(const SweepRecord *record)
{
    GPtrArray *entries = plan_entry_array_new();
    for (size_t i = 0; i < record->declarations->len; i++) {
        g_autoptr(GPtrArray) jobs = model_declaration_get_imported_jobs(record->declarations->pdata[i]);
        const char *corpus = nullptr;
        const JobSpec *planned_job = nullptr;
        g_autoptr(GHashTable) planned_ids = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t k = 0; jobs->len && k < record->plan->len; k++) {
            JobSpec *spec = &((PlanEntry *)record->plan->pdata[k])->spec;
            if (g_str_equal(spec->model, ((const JobSpec *)jobs->pdata[0])->model))
                g_hash_table_add(planned_ids, spec->id.text);
        }
        for (size_t k = 0; k < jobs->len; k++) {
            JobSpec *job = jobs->pdata[k];
            if (g_strcmp0(corpus, job_spec_get_corpus(job)) != 0)
                planned_job = sweep_record_find_job_on_same_pairs(record, corpus = job_spec_get_corpus(job));
            if (!planned_job || !job_spec_has_same_folds(job, planned_job) ||
                g_hash_table_contains(planned_ids, job->id.text))
                continue;
            g_autoptr(JobSpec) spec = job_spec_copy(job);
            spec->fields->field_count = 0;
            job_spec_set_corpus(spec, job_spec_get_corpus(planned_job));
            g_ptr_array_add(entries, plan_entry_copy(&(PlanEntry){.spec = *spec}));
        }
    }
    return entries;
}

/* Reads a sweep's results and a request as JSON on standard input (see support/mock_sweep.py). Prints the report if the
   request has a "format", and otherwise the evaluation tables as a JSON object of columns. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "core/schema/hdf5_paths.h"
#include "results/evaluation/evaluation.h"
#include "results/report/sweep_report.h"

static Value convert_scalar(const json_t *scalar)
{
    if (json_is_string(scalar))
        return value_from_string(json_string_value(scalar));
    return json_is_real(scalar) ? value_from_double(json_real_value(scalar))
                                : value_from_integer(json_integer_value(scalar));
}

static void set_fields(Row *row, json_t *object)
{
    for (void *iterator = json_object_iter(object); iterator; iterator = json_object_iter_next(object, iterator))
        row_set_value(row, json_object_iter_key(iterator), convert_scalar(json_object_iter_value(iterator)));
}

/* Sets `*record` from the stored fields in `object`. A column that it omits is 0 or "". */
static Status read_record(const RecordSchema *schema, json_t *object, void *record, Error *err)
{
    void *defaults = record_new(schema);
    g_autoptr(Row) row = record_to_row(schema, defaults);
    record_free(schema, defaults);
    set_fields(row, object);
    return record_from_row(schema, row, record, err);
}

static Status read_records(const RecordSchema *schema, const json_t *objects, GPtrArray *records, Error *err)
{
    for (size_t i = 0; i < json_array_size(objects); i++) {
        void *record;
        TRY(read_record(schema, json_array_get(objects, i), &record, err));
        g_ptr_array_add(records, record);
    }
    return STATUS_OK;
}

static StringList read_string_list(const json_t *strings)
{
    StringList list = nullptr;
    for (size_t i = 0; i < json_array_size(strings); i++)
        list = string_list_append(list, json_string_value(json_array_get(strings, i)));
    return list;
}

static GArray *read_models(const json_t *objects)
{
    GArray *models = g_array_new(false, false, sizeof(PlannedModel));
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        PlannedModel model = {string_intern(json_string_value(json_object_get(object, "name"))),
                              read_string_list(json_object_get(object, "settings")),
                              read_string_list(json_object_get(object, "baselines")),
                              json_is_true(json_object_get(object, "deterministic"))};
        g_array_append_val(models, model);
    }
    return models;
}

static ExampleTable read_examples(const json_t *objects, SweepRecord *sweep)
{
    g_autoptr(GPtrArray) rows = rows_new();
    for (size_t i = 0; i < json_array_size(objects); i++)
        set_fields(rows_add_row(rows), json_array_get(objects, i));
    array_map_put_rows(sweep->examples, PATH_ALL_EXAMPLES, rows);
    return (ExampleTable){.class_names = sweep->metadata->classes,
                          .documents = array_map_find_array(sweep->examples, PATH_ALL_EXAMPLES "/doc"),
                          .senses = array_map_find_array(sweep->examples, PATH_ALL_EXAMPLES "/sense"),
                          .splits = array_map_find_array(sweep->examples, PATH_ALL_EXAMPLES "/split")};
}

/* Each member of `predictions_by_id` has the flattened "values", their "column_count" and, with folds, "indices". */
static Status read_predictions(void *predictions_by_id, const JobResult *job, const char *, ArrayMap *arrays,
                               Error *err)
{
    const json_t *entry = json_object_get(predictions_by_id, job->spec.id.text);
    if (!entry)
        return RUNTIME_ERROR(err, "unexpected read of the predictions of job %s", job->spec.id.text);
    const json_t *values = json_object_get(entry, "values"), *indices = json_object_get(entry, "indices");
    size_t value_count = json_array_size(values), index_count = json_array_size(indices);
    size_t column_count = (size_t)json_integer_value(json_object_get(entry, "column_count"));
    float *probabilities = array_map_allocate_array(arrays, PATH_PREDICTIONS "/test", ARRAY_F32,
                                                    value_count / MAX(column_count, 1), column_count);
    for (size_t i = 0; i < value_count; i++)
        probabilities[i] = (float)json_number_value(json_array_get(values, i));
    if (!indices)
        return STATUS_OK;
    uint32_t *example_indices =
        array_map_allocate_array(arrays, PATH_EXAMPLE_INDICES "/test", ARRAY_U32, index_count, 0);
    for (size_t i = 0; i < index_count; i++)
        example_indices[i] = (uint32_t)json_integer_value(json_array_get(indices, i));
    return STATUS_OK;
}

/* NaN becomes null, and infinity "inf". */
static json_t *convert_cell(const Array *column, size_t row_index)
{
    if (column->type == ARRAY_STRING)
        return json_string(array_get_string(column, row_index));
    if (column->type == ARRAY_I64)
        return json_integer(((const int64_t *)column->data)[row_index]);
    double number = array_get_number(column, row_index);
    return isfinite(number) ? json_real(number) : isinf(number) ? json_string("inf") : json_null();
}

static void print_tables(const ArrayMap *tables)
{
    json_t *columns = json_object();
    for (size_t column_index = 0; column_index < array_map_get_count(tables); column_index++) {
        const Array *column = array_map_get_array(tables, column_index);
        json_t *cells = json_array();
        for (size_t row_index = 0; row_index < column->row_count; row_index++)
            json_array_append_new(cells, convert_cell(column, row_index));
        json_object_set_new(columns, column->name, cells);
    }
    json_dumpf(columns, stdout, 0);
    json_decref(columns);
}

static Status handle_request(const Row *request, const EvaluationInput *input, const SweepRecord *sweep, Error *err)
{
    if (row_find_value(request, "check_plan"))
        return evaluation_check_plan(input, true, err);
    TestOverrides overrides = {
        .compared_systems = {row_find_string(request, "a", nullptr), row_find_string(request, "b", nullptr)},
        .test_name = row_find_string(request, "test", nullptr),
        .correction_name = row_find_string(request, "correction", nullptr),
        .alpha = row_find_double(request, "alpha", 0),
        .margin = row_find_double(request, "margin", 0)};
    g_autoptr(ArrayMap) tables = nullptr;
    TRY(evaluation_compute_tables(input, &overrides, &tables, err));
    const char *format_name = row_find_string(request, "format", nullptr);
    if (format_name)
        return sweep_report_write(
            sweep, tables,
            (SweepReportOptions){.format_name = format_name, .table_name = row_find_string(request, "table", nullptr)},
            stdout, err);
    print_tables(tables);
    return STATUS_OK;
}

static Status run_driver(const json_t *document, Error *err)
{
    g_autoptr(SweepRecord) sweep = sweep_record_new();
    g_autoptr(GPtrArray) jobs = job_result_array_new(), failures = job_failure_array_new();
    g_clear_pointer(&sweep->metadata, sweep_metadata_free);
    TRY(read_record(&SWEEP_METADATA_SCHEMA, json_object_get(document, "metadata"), &sweep->metadata, err));
    TRY(read_records(&INPUT_RECORD_SCHEMA, json_object_get(document, "inputs"), sweep->inputs, err));
    TRY(read_records(&PLAN_ENTRY_SCHEMA, json_object_get(document, "plan"), sweep->plan, err));
    TRY(read_records(&JOB_RESULT_SCHEMA, json_object_get(document, "jobs"), jobs, err));
    TRY(read_records(&JOB_FAILURE_SCHEMA, json_object_get(document, "failures"), failures, err));
    g_autoptr(GArray) models = read_models(json_object_get(document, "models"));
    EvaluationInput input = {.path = "mock.h5",
                             .metadata = sweep->metadata,
                             .plan = sweep->plan,
                             .models = models,
                             .jobs = jobs,
                             .failures = failures,
                             .examples = read_examples(json_object_get(document, "examples"), sweep),
                             .read_predictions = read_predictions,
                             .reader_context = json_object_get(document, "predictions")};
    g_autoptr(Row) request = row_new();
    set_fields(request, json_object_get(document, "request"));
    return handle_request(request, &input, sweep, err);
}

int main()
{
    json_t *document = json_loadf(stdin, 0, nullptr);
    Error err;
    Status status = document ? run_driver(document, &err) : INPUT_ERROR(&err, "standard input is not valid JSON");
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", err.message);
    json_decref(document);
    return status;
}

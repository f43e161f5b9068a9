#include "workflows/runner/task_request.h"

#include <string.h>

/* A request is one byte each for `kind` and `keep_weights`, the terminated `results_path`, and the serialised spec. */
constexpr size_t RESULTS_PATH_OFFSET = 2;

static void serialise_record(const RecordSchema *schema, const void *record, GString *bytes)
{
    g_autoptr(Row) row = record_to_row(schema, record);
    row_serialise(row, bytes);
}

static Status deserialise_record(const RecordSchema *schema, const char *bytes, size_t size, void *record, Error *err)
{
    g_autoptr(Row) row = row_deserialise(bytes, size);
    return row ? record_from_row(schema, row, record, err) : RUNTIME_ERROR(err, "a task message is malformed");
}

void task_request_clear(TaskRequest *request)
{
    g_clear_pointer(&request->spec, job_spec_free);
}

void task_request_serialise(const TaskRequest *request, GString *bytes)
{
    g_string_append_c(bytes, (char)request->kind);
    g_string_append_c(bytes, (char)request->keep_weights);
    g_string_append_len(bytes, request->results_path, (gssize)strlen(request->results_path) + 1);
    serialise_record(&JOB_SPEC_SCHEMA, request->spec, bytes);
}

Status task_request_deserialise(const GString *bytes, TaskRequest *request, Error *err)
{
    const char *path = bytes->len > RESULTS_PATH_OFFSET ? bytes->str + RESULTS_PATH_OFFSET : "";
    size_t spec_offset = RESULTS_PATH_OFFSET + strlen(path) + 1;
    if (spec_offset > bytes->len)
        return RUNTIME_ERROR(err, "a task request of %zu bytes is truncated", bytes->len);
    *request = (TaskRequest){
        .kind = (TaskKind)bytes->str[0], .keep_weights = (KeepWeights)bytes->str[1], .results_path = path};
    return deserialise_record(&JOB_SPEC_SCHEMA, bytes->str + spec_offset, bytes->len - spec_offset, &request->spec,
                              err);
}

void task_reply_serialise_result(const JobResult *result, GString *bytes)
{
    serialise_record(&JOB_RESULT_SCHEMA, result, bytes);
}

JobResult *task_reply_deserialise_result(const GString *bytes)
{
    JobResult *result;
    Error ignored_error;
    return deserialise_record(&JOB_RESULT_SCHEMA, bytes->str, bytes->len, &result, &ignored_error) == STATUS_OK
               ? result
               : nullptr;
}

#include "core/schema/job_result.h"

#include "core/schema/corpus_description.h"

static_assert(offsetof(JobResult, spec) == 0);

// clang-format off
static const RecordColumn RESULT_COLUMNS[] = {
#define RECORD_OFFSET(member) offsetof(JobSpec, member)
    JOB_SPEC_COLUMNS(RECORD_COLUMN)
#undef RECORD_OFFSET
#define RECORD_OFFSET(member) offsetof(JobResult, member)
    JOB_RESULT_COLUMNS(RECORD_COLUMN)
#undef RECORD_OFFSET
    {},
};
// clang-format on
const RecordSchema JOB_RESULT_SCHEMA = {sizeof(JobResult), RESULT_COLUMNS, offsetof(JobSpec, fields)};

#define RECORD_OFFSET(member) offsetof(JobFailure, member)
static const RecordColumn FAILURE_COLUMNS[] = {JOB_FAILURE_COLUMNS(RECORD_COLUMN){}};
const RecordSchema JOB_FAILURE_SCHEMA = {sizeof(JobFailure), FAILURE_COLUMNS, offsetof(JobFailure, other_fields)};

JobResult *job_result_new_from_spec(const JobSpec *spec)
{
    JobResult *result = job_result_new();
    row_free(result->spec.fields);
    result->spec = *spec;
    result->spec.fields = spec->fields ? row_copy(spec->fields) : row_new();
    if (!row_find_value(result->spec.fields, CORPUS_SETTING)) /* /jobs always has this column */
        row_set_string(result->spec.fields, CORPUS_SETTING, "");
    return result;
}

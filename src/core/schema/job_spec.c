#include "core/schema/job_spec.h"

#define RECORD_OFFSET(member) offsetof(JobSpec, member)

static const RecordColumn SPEC_COLUMNS[] = {JOB_SPEC_COLUMNS(RECORD_COLUMN){}};
const RecordSchema JOB_SPEC_SCHEMA = {sizeof(JobSpec), SPEC_COLUMNS, offsetof(JobSpec, fields)};

static_assert(offsetof(PlanEntry, spec) == 0);
static const RecordColumn PLAN_COLUMNS[] = {
    JOB_SPEC_COLUMNS(RECORD_COLUMN){"dropped", &ColumnBool_codec, offsetof(PlanEntry, is_dropped), COLUMN_REQUIRED},
    {}};
const RecordSchema PLAN_ENTRY_SCHEMA = {sizeof(PlanEntry), PLAN_COLUMNS, offsetof(JobSpec, fields)};

Value job_spec_get_setting(const JobSpec *spec, const char *name)
{
    Value value;
    return record_find_field(&JOB_SPEC_SCHEMA, spec, name, &value) ? value : value_from_integer(0);
}

const char *job_spec_get_original_id(const JobSpec *spec)
{
    return *spec->original_id.text ? spec->original_id.text : spec->id.text;
}

ContentId job_spec_get_input_id(const JobSpec *spec, const char *kind)
{
    g_autofree char *name = g_strconcat(kind, "_id", nullptr);
    return content_id_from_string(row_find_string(spec->fields, name, ""));
}

void job_spec_set_input_id(JobSpec *spec, const char *kind, ContentId id)
{
    g_autofree char *name = g_strconcat(kind, "_id", nullptr);
    row_set_string(spec->fields, name, id.text);
}

bool job_spec_is_input_id_field(const char *name)
{
    return g_str_has_suffix(name, "_id");
}

bool job_spec_has_same_folds(const JobSpec *a, const JobSpec *b)
{
    return a->fold_count == b->fold_count && a->fold_seed == b->fold_seed;
}

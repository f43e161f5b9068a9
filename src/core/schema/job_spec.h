/* The records that describe a job before it runs: JobSpec, and PlanEntry for the table /plan. */
#pragma once

#include "core/schema/record.h"

#define JOB_SPEC_COLUMNS(X)                                                                                            \
    X(id, "id", ColumnJobId, COLUMN_REQUIRED)                                                                          \
    X(relation, "relation", ColumnString, COLUMN_REQUIRED) /* a sense, or "all" */                                     \
    X(model, "model", ColumnString, COLUMN_REQUIRED)                                                                   \
    X(seed, "seed", ColumnInteger, COLUMN_REQUIRED)                                                                    \
    X(fold_count, "folds", ColumnInteger, COLUMN_REQUIRED) /* 0 without cross-validation */                            \
    X(fold_seed, "fold_seed", ColumnInteger, COLUMN_REQUIRED)                                                          \
    X(fold_index, "fold", ColumnInteger, COLUMN_REQUIRED)                                                              \
    X(original_id, "original_id", ColumnJobId, COLUMN_SPARSE) /* the id that it had before a dependency changed */     \
    X(configuration_id, "setting_id", ColumnContentId, COLUMN_SPARSE) /* equal for all seeds; empty in /plan */

typedef struct JobSpec {
    JOB_SPEC_COLUMNS(RECORD_MEMBER)
    /* Every other stored field: the model settings (0 or "" where the model does not use one), the KIND_id of each
       input and shared artifact, and in a JobResult the model-specific metrics. */
    Row *fields;
} JobSpec;

DECLARE_RECORD(JobSpec, job_spec, JOB_SPEC_SCHEMA)

/* Returns the setting with the stored `name`, whether it is a struct member or in `fields`. A setting that the job does
   not have is the integer 0, as for an imported job or one that is older than the setting. */
Value job_spec_get_setting(const JobSpec *spec, const char *name);
/* Returns the text of the original_id of `spec`, or of its id if it has none. All versions of a job share it. */
const char *job_spec_get_original_id(const JobSpec *spec);
/* Returns the field KIND_id for `kind` (such as "pairs" or "words"), or the empty id. */
ContentId job_spec_get_input_id(const JobSpec *spec, const char *kind);
/* Sets the field KIND_id, which makes that content part of the job's identity. */
void job_spec_set_input_id(JobSpec *spec, const char *kind, ContentId id);
/* Returns whether `name` has the form KIND_id. */
bool job_spec_is_input_id_field(const char *name);
/* Returns whether `a` and `b` use the same fold assignment, and so the same test pairs. */
bool job_spec_has_same_folds(const JobSpec *a, const JobSpec *b);

/* A row of /plan. Its `spec.fields` contains settings only. */
typedef struct PlanEntry {
    JobSpec spec;
    bool is_dropped; /* racing eliminated its configuration */
} PlanEntry;

DECLARE_RECORD(PlanEntry, plan_entry, PLAN_ENTRY_SCHEMA)

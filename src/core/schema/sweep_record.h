/* The description of a sweep that a results file stores: its attributes and every table except /jobs and /failures. */
#pragma once

#include "core/schema/analysis_record.h"
#include "core/schema/corpus_description.h"
#include "core/schema/input_record.h"
#include "core/schema/model_declaration.h"
#include "core/schema/sweep_metadata.h"

/* Owns all its members. */
typedef struct SweepRecord {
    SweepMetadata *metadata;
    GPtrArray *plan;         /* PlanEntry: every job of the latest sweep, in its order */
    GPtrArray *inputs;       /* InputRecord */
    GPtrArray *data_options; /* DataOption */
    GPtrArray *corpora;      /* CorpusDescription: the named corpora of this sweep and earlier ones */
    GPtrArray *declarations; /* ModelDeclaration */
    GPtrArray *history;      /* AnalysisRecord */
    GArray *assigned_ids;    /* JobId: the jobs that belong to this shard; empty for a complete sweep */
    /* String vectors under their HDF5 paths: examples/all/{id,doc,sense,split}, and without folds
       examples/{dev,test}/{id,doc,sense}. A named corpus has them under examples/CORPUS, with overlap_TARGET/id. */
    ArrayMap *examples;
} SweepRecord;

/* The top-level HDF5 groups of those tables, nullptr-terminated. */
extern const char *const SWEEP_RECORD_GROUPS[];

/* Returns a record with empty tables. Its metadata has the current `program` and `format_version`. */
SweepRecord *sweep_record_new();
void sweep_record_free(SweepRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepRecord, sweep_record_free)

/* Adds the tables of `record` to `tables` under their HDF5 paths. `tables` borrows the examples. The attributes are
   record_to_row(&SWEEP_METADATA_SCHEMA, record->metadata). */
void sweep_record_write_tables(const SweepRecord *record, ArrayMap *tables);
/* Validates `attributes` and `tables`, and sets `*record` to a new record, which copies what it needs. An error message
   starts with the attribute or HDF5 path; the caller prefixes the file. */
[[nodiscard]] Status sweep_record_read(const Row *attributes, const ArrayMap *tables, SweepRecord **record, Error *err);

/* Returns the classes of `relation: all` for `corpus`; an empty list if `record` has no such corpus. */
StringList sweep_record_get_classes(const SweepRecord *record, const char *corpus);
/* Returns the vector `column` of the examples table `table_name` of `corpus`, or nullptr. */
const Array *sweep_record_find_examples(const SweepRecord *record, const char *corpus, const char *table_name,
                                        const char *column);
/* Returns the names of the corpora that the plan trains on, in its order; one empty name without `corpora:`. */
StringList sweep_record_list_training_corpora(const SweepRecord *record);
/* Returns the first planned job on `corpus`, whose folds all its jobs have, or nullptr. */
const JobSpec *sweep_record_find_first_job(const SweepRecord *record, const char *corpus);
/* The same or, if `corpus` has been renamed, the first planned job on the same pairs. */
const JobSpec *sweep_record_find_job_on_same_pairs(const SweepRecord *record, const char *corpus);
/* Copies the corpus descriptions and examples of `source` into `record`. */
void sweep_record_add_corpora(SweepRecord *record, const SweepRecord *source);
/* After a merge: gives each planned corpus the slice columns that it does not have, with empty values and a notice. */
void sweep_record_add_missing_slices(SweepRecord *record);

/* Returns a new array of PlanEntry: the imported jobs that have the corpus and folds of a planned job. Reports treat
   them as planned. */
GPtrArray *sweep_record_list_imported_jobs(const SweepRecord *record);

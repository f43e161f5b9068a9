/* The corpora of a sweep with `corpora:`: the rows of /corpora, and the fields of a job that refer to them. The one
   corpus of any other sweep has the name "" and no row. */
#pragma once

#include "core/schema/job_spec.h"

/* The setting, and the column of /jobs, that contains the name of the training corpus. */
constexpr char CORPUS_SETTING[] = "corpus";
/* In the columns corpus and test_corpus of the evaluation tables: the mean over all corpora's own test sets. */
constexpr char POOLED_CORPUS_NAME[] = "pooled";

#define CORPUS_DESCRIPTION_COLUMNS(X)                                                                                  \
    X(name, "name", ColumnString, COLUMN_REQUIRED)                                                                     \
    X(classes, "classes", ColumnSemicolonList, COLUMN_REQUIRED)  /* as in SweepMetadata */                             \
    X(conventions, "conventions", ColumnString, COLUMN_REQUIRED) /* likewise */

typedef struct CorpusDescription {
    CORPUS_DESCRIPTION_COLUMNS(RECORD_MEMBER)
    Row *other_fields;
} CorpusDescription;

DECLARE_RECORD(CorpusDescription, corpus_description, CORPUS_DESCRIPTION_SCHEMA)

/* Returns the CorpusDescription of `descriptions` with this `name`, or nullptr. */
CorpusDescription *corpus_descriptions_find(const GPtrArray *descriptions, const char *name);
/* Copies `description` into `descriptions`, replacing one with the same name. */
void corpus_descriptions_put(GPtrArray *descriptions, const CorpusDescription *description);

/* Returns "examples/CORPUS/", or "examples/" if `corpus` is "". Interned. */
const char *corpus_get_examples_prefix(const char *corpus);
/* Returns "test_TARGET", the name under predictions/ for the corpus `target`. Interned. */
const char *corpus_get_transfer_split_name(const char *target);
/* Returns "overlap_TARGET", the table of a training corpus's examples that lists the test pairs of `target` whose text
   it contains. Interned. */
const char *corpus_get_overlap_table_name(const char *target);

/* Returns "RELATION", "RELATION: CORPUS" or "RELATION: CORPUS to TEST_CORPUS". */
const char *corpus_format_test_set(const char *relation, const char *corpus, const char *test_corpus);

/* Returns the name of the training corpus of `spec`; "" without `corpora:`. Interned. */
const char *job_spec_get_corpus(const JobSpec *spec);
/* Does nothing if `corpus` is "". */
void job_spec_set_corpus(JobSpec *spec, const char *corpus);
/* Returns the corpora under `test_on`: for a planned job those of the sweep, and for a finished job those that it has
   predictions for. Never nullptr. */
StringList job_spec_get_targets(const JobSpec *spec);
/* Requires job_spec_set_corpus. */
void job_spec_set_targets(JobSpec *spec, StringList targets);
/* Returns whether `spec` has every target of `other`. */
bool job_spec_has_all_targets(const JobSpec *spec, const JobSpec *other);
/* Returns whether the setters above write the field `name` of `spec`. These fields are not part of a job's id. */
bool job_spec_is_corpus_field(const JobSpec *spec, const char *name);

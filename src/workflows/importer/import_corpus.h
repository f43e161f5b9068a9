/* The corpora that the rows of an import refer to. Each is loaded from the results at its first row. */
#pragma once

#include "results/store/result_store.h"
#include "workflows/importer/imported_job_set.h"

/* Owns all its members except `dataset`. */
typedef struct ImportCorpus {
    const char *name; /* "" without `corpora:` */
    const Dataset *dataset;
    Dataset *stored_dataset; /* `dataset`, if it was loaded from the results */
    GPtrArray *plan;         /* borrowed PlanEntry: the planned jobs on this corpus */
    Vocabulary *planned_relations, *pair_ids;
    IdLookup *pair_lookup;
    ImportedJobSet *jobs;
} ImportCorpus;

typedef struct ImportCorpora {
    ResultStore *store;      /* borrowed */
    ModelRegistry *registry; /* borrowed; new systems are declared in it */
    StringList names;        /* of the training corpora */
    GPtrArray *loaded;       /* ImportCorpus */
    bool is_without_sweep;   /* the plan has only placeholders, which imply no relation or seed */
} ImportCorpora;

ImportCorpora import_corpora_create(ResultStore *store, ModelRegistry *registry);
void import_corpora_clear(ImportCorpora *corpora);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportCorpora, import_corpora_clear)

/* Adds the corpus `name` of the plan, borrowing `dataset` instead of loading it. `corpora` owns the result. */
ImportCorpus *import_corpora_add_dataset(ImportCorpora *corpora, const char *name, const Dataset *dataset);
/* Sets `*corpus` to the training corpus `name`, matched case-insensitively. `corpora` owns it. */
[[nodiscard]] Status import_corpora_load(ImportCorpora *corpora, const char *name, ImportCorpus **corpus, Error *err);
/* Returns a new array that borrows the ImportedJob pointers of every loaded corpus. */
GPtrArray *import_corpora_list_jobs(const ImportCorpora *corpora);

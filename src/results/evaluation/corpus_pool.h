/* The corpora over which comparisons are pooled. */
#pragma once

#include "results/evaluation/run_index.h"

/* The own test sets of two or more corpora, for one relation. */
typedef struct CorpusPool {
    GPtrArray *groups; /* borrowed TestGroup */
    /* A clause that names a document which two of the corpora share, or "". Nothing is pooled unless it is empty, since
       the test requires independent test sets. Interned. */
    const char *shared_document_note;
} CorpusPool;

/* Returns a new array of CorpusPool, which borrows from `index`. */
GPtrArray *corpus_pools_create(const EvaluationInput *input, const RunIndex *index);

/* Sets the columns of `row` that identify the pool of `groups` (TestGroup): those of test_group_set_columns, `corpora`
   and `corpus_count`. */
void corpus_pool_set_columns(const GPtrArray *groups, Row *row);

/* Keeps one copy of each word vector in the shared data of a sweep with several corpora.

   Each corpus and each target has its own word table (word_table.h), and corpora in one language have most rows in
   common. The pool replaces every table by the indices of its rows; a job copies out the one table that it uses. */
#pragma once

#include "core/schema/job_spec.h"

typedef struct VectorPool VectorPool;

VectorPool *vector_pool_new();
void vector_pool_free(VectorPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VectorPool, vector_pool_free)

/* Moves the rows of each word table of `scope_data` into `pool`, and frees the table and its stored copy. */
void vector_pool_take_tables(VectorPool *pool, ArrayMap *scope_data);
/* Links the rows of `pool` into `shared_data`, which takes ownership of it. */
void vector_pool_export_rows(VectorPool *pool, ArrayMap *shared_data);

/* The functions below do nothing for a table that is not pooled. */

/* Adds the word table of `spec` to `scope_data`, the result of corpus_scope_open. */
void vector_pool_restore_job_table(const JobSpec *spec, ArrayMap *scope_data);
/* Adds the array "vectors" of the shared input `id`, as the results file stores it, to `arrays`. */
void vector_pool_restore_stored_table(const ArrayMap *shared_data, ContentId id, ArrayMap *arrays);

/* The layout of the shared data of a sweep with several corpora.

   Components prepare each corpus in its own InputContext, under the same array names. The shared data has each such
   map under a prefix, its scope, and a job sees only its own. Arrays named "shared/ID/NAME" are identified by their
   content, and those of file_snapshot.h by their path, so they have no scope. */
#pragma once

#include "core/schema/corpus_description.h"

/* Returns the scope of the training corpus `corpus`; "" for the corpus "". Interned. */
const char *corpus_scope_get_prefix(const char *corpus);
/* Returns the scope in which the models of `corpus` predict the corpus `target`. Interned. */
const char *corpus_scope_get_transfer_prefix(const char *corpus, const char *target);

/* Links the arrays of `scope_data` into `shared_data`, in the scope `prefix`. */
void corpus_scope_add_arrays(ArrayMap *shared_data, const char *prefix, const ArrayMap *scope_data);
/* Returns a new map that links to the arrays of `shared_data` that have no scope, and to those of the scope `prefix`
   without that prefix. */
ArrayMap *corpus_scope_open(const ArrayMap *shared_data, const char *prefix);

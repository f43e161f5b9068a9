/* Finds ids in a list. NumPy, pandas and R convert ids that resemble numbers, so 13 may come back as 13.0 or 1.3e+01,
   and 007 as 7. */
#pragma once

#include "core/base/vocabulary.h"

typedef struct IdLookup IdLookup;

/* Borrows `ids`. The caller frees the result. */
IdLookup *id_lookup_new(const Vocabulary *ids);
void id_lookup_free(IdLookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IdLookup, id_lookup_free)

/* Returns the index of `id`, or else that of the only id with the same numeric value, or else VOCABULARY_ABSENT. */
uint32_t id_lookup_find_index(IdLookup *lookup, const char *id);

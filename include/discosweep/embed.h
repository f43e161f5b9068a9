/* Japanese sentence vectors, computed by an autoencoder that a results file stores. */
#ifndef DISCOSWEEP_EMBED_H
#define DISCOSWEEP_EMBED_H

#include <stdbool.h>

#include "discosweep/predict.h"

/* Writes to `out` two rows for each line of the file `sentences`: one for the centroid of its word vectors, and one for
   the vector composed by the autoencoder in the file `results`. The columns are sentence, method, the principal
   components pc1 and pc2, and their fractions of the variance; with `full`, the vector follows. `choice` may be NULL,
   and must select exactly one job. */
DiscosweepStatus discosweep_embed(const char *results, const DiscosweepChoice *choice, const char *sentences, bool full,
                                  FILE *out, DiscosweepError *err);

#endif

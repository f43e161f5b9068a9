/* The rows that a prediction table has for one run. */
#pragma once

#include <stdio.h>

#include "workflows/importer/import_corpus.h"

/* Writes the id and split of each dev and test pair as a tab-separated table, with its fold and corpus if the sweep has
   those. */
[[nodiscard]] Status import_template_write(ImportCorpora *corpora, FILE *output, Error *err);

/* Reads the prediction tables of an import. */
#pragma once

#include "discosweep/import.h"
#include "workflows/importer/import_corpus.h"

/* Adds the rows of options->tables to the jobs of `corpora`, and scores those jobs. */
[[nodiscard]] Status prediction_importer_read_tables(const DiscosweepImport *options, ImportCorpora *corpora,
                                                     Error *err);

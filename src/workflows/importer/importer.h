/* The `import` command: validates and scores predictions that discosweep did not compute, and adds them to a results
   file. */
#pragma once

#include "discosweep/import.h"
#include "workflows/importer/import_corpus.h"

/* Reads options->tables, adds their `*job_count` jobs and their systems to corpora->store in memory, and updates its
   plan. `corpora` can then only be cleared. */
[[nodiscard]] Status importer_add_tables(const DiscosweepImport *options, ImportCorpora *corpora, size_t *job_count,
                                         Error *err);

/* Implements discosweep_import. options->tables is not empty, and `base_registry` supplies the built-in models. If the
   result is STATUS_BAD_INPUT, no file has changed. */
[[nodiscard]] Status importer_import_predictions(const DiscosweepImport *options, const ModelRegistry *base_registry,
                                                 Error *err);
/* Implements discosweep_import_template for the results at `results_path`. */
[[nodiscard]] Status importer_write_template(const char *results_path, const ModelRegistry *base_registry, FILE *output,
                                             Error *err);

#include "discosweep/import.h"

#include "api/builtin_models.h"
#include "workflows/importer/importer.h"

Status discosweep_import(const DiscosweepImport *options, Error *err)
{
    if (!options->tables || !*options->tables)
        return INPUT_ERROR(err, "%s: nothing to import; specify at least one table of predictions", options->results);
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    return importer_import_predictions(options, registry, err);
}

Status discosweep_import_template(const char *path, FILE *output, Error *err)
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    return importer_write_template(path, registry, output, err);
}

/* Implements include/discosweep/analyse.h. */
#include "api/builtin_models.h"
#include "workflows/errors/error_table.h"

Status discosweep_errors(const DiscosweepErrors *options, FILE *out, Error *err)
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    return error_table_write(options, registry, out, err);
}

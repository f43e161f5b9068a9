#include "discosweep/explain.h"

#include "api/builtin_models.h"
#include "workflows/explain/explain.h"

Status discosweep_explain(const char *results, const DiscosweepExplain *options, FILE *out, Error *err)
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    return explain_run_topic(results, registry, options ? options : &(const DiscosweepExplain){}, out, err);
}

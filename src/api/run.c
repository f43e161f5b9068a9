/* Implements include/discosweep/run.h. */
#include "api/builtin_models.h"
#include "engine/config/sweep_keys.h"
#include "math/kernels/blas.h"
#include "math/kernels/kernels.h"
#include "workflows/runner/runner.h"

Status discosweep_run(const DiscosweepRun *options, Error *err)
{
    if (kernels_check_environment(err) != STATUS_OK)
        return runner_report_usage_error(err);
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    return runner_run_sweep(options, registry, err);
}

Status discosweep_refuse_run(Error *err)
{
    return runner_report_usage_error(err);
}

char *discosweep_describe_settings()
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    GString *text = g_string_new(nullptr);
    sweep_keys_append_help(registry, text);
    return g_string_free(text, false);
}

const char *discosweep_faster_blas_kernel()
{
    return blas_find_faster_kernel();
}

/* Implements include/discosweep/evaluate.h. */
#include "api/builtin_models.h"
#include "api/report.h"
#include "workflows/evaluator/evaluator.h"
#include "workflows/finalise/finalise.h"
#include "workflows/importer/import_template.h"

Status discosweep_evaluate(const DiscosweepEvaluate *options, FILE *out, Error *err)
{
    if (!string_list_get_count(options->tables))
        return INPUT_ERROR(err, "%s: nothing to evaluate; specify at least one table of predictions", options->corpus);
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    g_auto(Evaluator) evaluator = {};
    TRY(evaluator_open(&evaluator, options, registry, err));
    TRY(report_options_declare(&options->report, result_store_edit_sweep(evaluator.store)->metadata, err));
    TRY(evaluator_add_tables(&evaluator, options, err));
    /* The report is first, so that an invalid option creates no file. */
    TRY(report_write_store(evaluator.store, &options->report, false, out, err));
    if (!options->results)
        return STATUS_OK;
    TRY(finalise_results(evaluator.store, registry, nullptr, nullptr, err));
    log_notice("Wrote %s.", options->results);
    return STATUS_OK;
}

Status discosweep_evaluate_template(const DiscosweepEvaluate *options, FILE *out, Error *err)
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    g_auto(Evaluator) evaluator = {};
    TRY(evaluator_open(&evaluator, &(DiscosweepEvaluate){.corpus = options->corpus, .overrides = options->overrides},
                       registry, err));
    return import_template_write(&evaluator.corpora, out, err);
}

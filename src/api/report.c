/* discosweep_report: evaluates a results file again and writes its report. */
#include "api/report.h"

#include "api/builtin_models.h"
#include "discosweep/results.h"
#include "engine/config/sweep_keys.h"
#include "results/evaluation/evaluation.h"
#include "results/report/sweep_report.h"
#include "results/store/lock.h"

static Status parse_overrides(const DiscosweepReportOptions *options, TestOverrides *overrides, Error *err)
{
    const DiscosweepReport *report = &options->report;
    *overrides = (TestOverrides){.test_name = report->test, .correction_name = report->correction};
    if (report->compare[0] && report->compare[1]) {
        if (options->baseline)
            return INPUT_ERROR(
                err, "--compare reports one comparison, and --baseline one for each system; use only one of them");
        overrides->compared_systems[0] = report->compare[0];
        overrides->compared_systems[1] = report->compare[1];
    } else {
        overrides->compared_systems[1] = options->baseline;
    }
    if (report->alpha)
        TRY(sweep_keys_parse_alpha(report->alpha, &overrides->alpha, err));
    if (report->margin)
        TRY(sweep_keys_parse_margin(report->margin, &overrides->margin, err));
    return STATUS_OK;
}

/* Applies the options that determine the scores. */
static Status apply_score_options(const DiscosweepReportOptions *options, SweepMetadata *metadata, Error *err)
{
    if (options->threshold)
        TRY(threshold_rule_parse_text(options->threshold, &metadata->threshold_rule, err));
    return options->metric ? score_metric_parse_name(options->metric, &metadata->metric, err) : STATUS_OK;
}

Status report_options_declare(const DiscosweepReportOptions *options, SweepMetadata *metadata, Error *err)
{
    TestOverrides overrides;
    TRY(parse_overrides(options, &overrides, err));
    TestOptions test_options; /* an invalid name is reported as an option, not as a stored value */
    TRY(test_options_read_metadata(metadata, &test_options, err));
    TRY(test_options_apply_overrides(&test_options, &overrides, err));
    metadata->test_name = overrides.test_name ? string_intern(overrides.test_name) : metadata->test_name;
    metadata->correction_name =
        overrides.correction_name ? string_intern(overrides.correction_name) : metadata->correction_name;
    metadata->alpha = overrides.alpha > 0 ? overrides.alpha : metadata->alpha;
    metadata->margin = overrides.margin > 0 ? overrides.margin : metadata->margin;
    return apply_score_options(options, metadata, err);
}

Status report_write_store(ResultStore *store, const DiscosweepReportOptions *options, bool is_running, FILE *out,
                          Error *err)
{
    TestOverrides overrides;
    TRY(parse_overrides(options, &overrides, err));
    TRY(apply_score_options(options, result_store_edit_sweep(store)->metadata, err));
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(store, registry, &input, err));
    g_autoptr(ArrayMap) tables = nullptr;
    TRY(evaluation_compute_tables(input, &overrides, &tables, err));
    SweepReportOptions report_options = {options->report.format, options->table, .is_running = is_running};
    return sweep_report_write(result_store_get_sweep(store), tables, report_options, out, err);
}

Status discosweep_report_with_options(const char *results, const DiscosweepReportOptions *options, FILE *out,
                                      Error *err)
{
    g_autoptr(ResultStore) store = nullptr;
    TRY(result_store_open(results, STORE_READ, &store, err));
    g_autoptr(LockStatus) lock_status = lock_read_status(result_store_get_path(store));
    return report_write_store(store, options, lock_status != nullptr, out, err);
}

Status discosweep_report(const char *results, const DiscosweepReport *report, FILE *out, Error *err)
{
    return discosweep_report_with_options(
        results, &(DiscosweepReportOptions){.report = report ? *report : (DiscosweepReport){}}, out, err);
}

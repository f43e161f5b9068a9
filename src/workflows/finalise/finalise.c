#include "workflows/finalise/finalise.h"

#include "core/schema/analysis_history.h"
#include "results/evaluation/evaluation.h"
#include "results/evaluation/seed_precision.h"
#include "results/report/sweep_report.h"

static Status print_report(const ResultStore *store, const ArrayMap *evaluation_tables, FILE *report_stream, Error *err)
{
    return sweep_report_write(result_store_get_sweep(store), evaluation_tables, (SweepReportOptions){}, report_stream,
                              err);
}

/* A job's id does not depend on the name of its corpus, which may have changed. `plan` has PlanEntry. */
static void update_corpus_names(ResultStore *store, const GPtrArray *plan)
{
    for (size_t i = 0; i < plan->len; i++) {
        const JobSpec *planned = &((const PlanEntry *)plan->pdata[i])->spec;
        JobResult *job = result_store_edit_job(store, planned->id);
        if (job)
            job_spec_set_corpus(&job->spec, job_spec_get_corpus(planned));
    }
}

Status finalise_results(ResultStore *store, const ModelRegistry *registry, bool (*is_stop_requested)(),
                        FILE *report_stream, Error *err)
{
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(store, registry, &input, err));
    update_corpus_names(store, input->plan);
    result_store_order_jobs(store, input->plan);
    /* After a merge or an import, no selector has applied the rule to these results. */
    SweepMetadata *metadata = result_store_edit_sweep(store)->metadata;
    if (metadata->max_seed_count && !metadata->shard.count)
        TRY(seed_precision_check_rounds(input, &metadata->is_searching, err));
    g_autoptr(ArrayMap) evaluation_tables = nullptr;
    TRY(evaluation_compute_tables(input, nullptr, &evaluation_tables, err));
    metadata->threshold_rule = threshold_rule_apply_default(metadata->threshold_rule);
    analysis_history_record_verdicts(result_store_edit_sweep(store), metadata->threshold_rule, evaluation_tables);
    TRY(result_store_commit(store, evaluation_tables, is_stop_requested, err));
    return print_report(store, evaluation_tables, report_stream, err);
}

Status finalise_unchanged_results(ResultStore *store, const ModelRegistry *registry, FILE *report_stream, Error *err)
{
    if (!report_stream)
        return STATUS_OK;
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(store, registry, &input, err));
    g_autoptr(ArrayMap) evaluation_tables = nullptr;
    TRY(evaluation_compute_tables(input, nullptr, &evaluation_tables, err));
    return print_report(store, evaluation_tables, report_stream, err);
}

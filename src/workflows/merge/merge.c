#include "workflows/merge/merge.h"

#include <sys/stat.h>

#include "results/evaluation/evaluation_input.h"
#include "results/evaluation/rescoring.h"
#include "results/store/artifact_conflicts.h"
#include "results/store/part_file.h"
#include "results/store/weight_retention.h"
#include "workflows/finalise/finalise.h"
#include "workflows/merge/sweep_merger.h"

/* Compares part directories, since the results file of `store` may not exist yet, but its lock has created that one. */
static bool is_same_results(const ResultStore *store, const ResultStore *source)
{
    g_autofree char *store_directory = part_directory_get_path(result_store_get_path(store));
    g_autofree char *source_directory = part_directory_get_path(result_store_get_path(source));
    struct stat store_status, source_status;
    return stat(store_directory, &store_status) == 0 && stat(source_directory, &source_status) == 0 &&
           store_status.st_dev == source_status.st_dev && store_status.st_ino == source_status.st_ino;
}

/* Validates `source` alone, so that an error names that file, and its jobs are not mixed with valid ones. */
static Status validate_input(ResultStore *source, const ModelRegistry *registry, Error *err)
{
    g_autoptr(EvaluationInput) input = nullptr;
    return evaluation_input_new(source, registry, &input, err);
}

/* Adds every input to `store` in memory. Changes no file. */
static Status add_inputs(ResultStore *store, StringList input_paths, const ModelRegistry *registry, Error *err)
{
    g_autoptr(SweepMerger) merger = sweep_merger_new(store, input_paths[0]);
    uint64_t plan_hash = 0;
    for (StringList path = input_paths; *path; path++) {
        g_autoptr(ResultStore) source = nullptr;
        TRY(result_store_open_merge_input(*path, &plan_hash, &source, err));
        TRY(validate_input(source, registry, err));
        TRY(sweep_merger_add_tables(merger, source, err));
        if (is_same_results(store, source))
            continue;
        TRY(artifact_conflicts_resolve(store, source, err));
        sweep_merger_add_description(merger, source);
        result_store_add_jobs_from(store, g_steal_pointer(&source));
    }
    return sweep_merger_update_plan(merger, err);
}

Status merge_results(const MergeOptions *options, const ModelRegistry *registry, Error *err)
{
    g_autoptr(ResultStore) store = nullptr;
    TRY(result_store_open(options->output_path, STORE_UPDATE_OR_CREATE, &store, err));
    result_store_set_stop_callback(store, options->is_stop_requested);
    if (!options->should_link_weights)
        result_store_make_self_contained(store);
    TRY(add_inputs(store, options->input_paths, registry, err));

    TRY(rescoring_update_all_jobs(store, err)); /* weight retention compares dev scores */
    result_store_remove_temporaries(store);
    bool drops_weights = options->keep_weights == KEEP_WEIGHTS_BEST || options->keep_weights == KEEP_WEIGHTS_NONE;
    /* If weights are dropped, the size of the inputs overestimates that of the output. */
    TRY(result_store_check_writable(store, drops_weights ? 0 : (double)result_store_get_byte_count(store), err));
    g_autoptr(WeightRetention) retention = weight_retention_new(store, options->keep_weights);
    weight_retention_apply_in_memory(retention);

    TRY(finalise_results(store, registry, options->is_stop_requested, options->report_stream, err));
    size_t job_count = result_store_get_jobs(store)->len;
    log_notice("Wrote %s with %zu job%s.", options->output_path, job_count, string_get_plural_suffix(job_count));
    return STATUS_OK;
}

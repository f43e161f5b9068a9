#include "workflows/runner/run_requirements.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/schema/hdf5_paths.h"
#include "engine/plan/transfer_target.h"
#include "math/kernels/blas.h"
#include "math/stats/seed_rule.h"
#include "results/store/weight_file.h"
#include "workflows/runner/added_targets.h"
#include "workflows/runner/job_resources.h"

constexpr double BASE_PROCESS_BYTES = 16e6; /* memory of the program and its libraries */
constexpr double JOB_OVERHEAD_BYTES = 8192; /* disk space of a job's row, history and HDF5 headers */

static double sum_array_bytes(const ArrayMap *arrays, const char *prefix)
{
    double byte_count = 0;
    for (size_t i = 0; i < array_map_get_count(arrays); i++) {
        const Array *array = array_map_get_array(arrays, i);
        byte_count += g_str_has_prefix(array->name, prefix) ? (double)array->byte_count : 0;
    }
    return byte_count;
}

static bool has_multi_class_jobs(const Plan *plan)
{
    for (size_t i = 0; i < plan->configurations->len; i++)
        if (strcmp(((const Configuration *)plan->configurations->pdata[i])->spec->relation, RELATION_ALL) == 0)
            return true;
    return false;
}

/* Returns the maximum size of one job's predictions on `corpus` and its targets. */
static double estimate_corpus_prediction_bytes(const SweepRun *run, const PreparedCorpus *corpus)
{
    const Dataset *dataset = corpus->context->dataset;
    const Split *pair_splits = dataset_get_pair_splits(dataset, 0);
    size_t pair_count = dataset_get_pair_count(dataset), predicted_count = 0;
    for (size_t i = 0; i < pair_count; i++)
        predicted_count += pair_splits[i] == SPLIT_DEV || pair_splits[i] == SPLIT_TEST;
    for (size_t i = 0; i < corpus->targets->len; i++)
        predicted_count += ((const TransferTarget *)corpus->targets->pdata[i])->test_pair_count;
    size_t column_count =
        has_multi_class_jobs(run->sweep->plan) ? string_list_get_count(dataset_get_class_names(dataset)) : 1;
    /* With folds, each prediction is stored with the index and id of its pair. */
    double all_id_bytes = sum_array_bytes(
        corpus->examples, string_intern_printf("%sall/id", corpus_get_examples_prefix(corpus->config->corpus_name)));
    double id_bytes = dataset_get_fold_count(dataset) > 1 ? 2 * all_id_bytes / (double)pair_count : 0;
    return (double)predicted_count * ((double)(column_count * sizeof(float)) + id_bytes);
}

/* Returns the maximum of that over the corpora. */
static double estimate_prediction_bytes(const SweepRun *run)
{
    double max_bytes = 0;
    for (size_t i = 0; i < run->sweep->corpora->len; i++)
        if (prepared_corpus_is_trained(run->sweep->corpora->pdata[i]))
            max_bytes = fmax(max_bytes, estimate_corpus_prediction_bytes(run, run->sweep->corpora->pdata[i]));
    return max_bytes;
}

/* Returns the approximate size of the examples and the plan, extrapolated from its first entry. */
static double estimate_table_bytes(const SweepRecord *record)
{
    g_autoptr(Row) row = record_to_row(&PLAN_ENTRY_SCHEMA, record->plan->pdata[0]);
    size_t row_bytes = row->field_count * sizeof(int64_t);
    for (size_t i = 0; i < row->field_count; i++)
        row_bytes += row->fields[i].value.type == VALUE_STRING ? strlen(row->fields[i].value.string) + 1 : 0;
    return sum_array_bytes(record->examples, "") + (double)(row_bytes * record->plan->len);
}

RunRequirements run_requirements_estimate(const SweepRun *run)
{
    const SweepRecord *record = result_store_get_sweep(run->store);
    const ArrayMap *shared_data = run->sweep->context->shared_data;
    KeepWeights keep_weights = record->metadata->keep_weights;
    g_autoptr(GHashTable) artifact_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) configuration_ids = g_hash_table_new(g_str_hash, g_str_equal);
    size_t scheduled_count = run->scheduled_jobs->len;
    RunRequirements requirements = {.job_count = scheduled_count + sweep_run_count_unscheduled_jobs(run).job_count,
                                    .node_memory_bytes = sum_array_bytes(shared_data, "")};
    double scheduled_bytes = 0, weight_file_bytes = 0,
           bytes_per_job = JOB_OVERHEAD_BYTES + estimate_prediction_bytes(run);
    for (size_t i = 0; i < scheduled_count; i++) {
        PlannedJob *job = run->scheduled_jobs->pdata[i];
        ResourceEstimate estimate = job->configuration->estimate;
        bool is_first_seed = g_hash_table_add(configuration_ids, job->configuration_id.text);
        bool keeps_weights = keep_weights == KEEP_WEIGHTS_ALL || (keep_weights == KEEP_WEIGHTS_BEST && is_first_seed);
        scheduled_bytes += bytes_per_job + (keeps_weights ? estimate.weight_bytes : 0);
        /* The estimate is an upper bound, and weights below the limit are stored twice. */
        weight_file_bytes +=
            keeps_weights && estimate.weight_bytes >= 2 * MIN_WEIGHT_FILE_BYTES ? estimate.weight_bytes : 0;
        requirements.worker_memory_bytes =
            MAX(requirements.worker_memory_bytes, BASE_PROCESS_BYTES + estimate.memory_bytes);
        if (!content_id_is_empty(job->artifact_id) && !sweep_run_find_artifact_store(run, job->artifact_id) &&
            g_hash_table_add(artifact_ids, job->artifact_id.text))
            scheduled_bytes += estimate.artifact_bytes;
    }
    requirements.artifact_count = g_hash_table_size(artifact_ids);
    requirements.added_disk_bytes = scheduled_bytes * (double)requirements.job_count / (double)MAX(scheduled_count, 1) +
                                    estimate_table_bytes(record) +
                                    (requirements.job_count ? sum_array_bytes(shared_data, PATH_SHARED "/") : 0);
    /* Except for weight files, new data is in both the part files and the staging file, which also has the old data. */
    requirements.peak_disk_bytes =
        2 * requirements.added_disk_bytes - weight_file_bytes + (double)result_store_get_byte_count(run->store);
    return requirements;
}

static void append_count(GString *text, const char *prefix, size_t count, const char *noun)
{
    g_string_append_printf(text, "%s%zu %s%s", prefix, count, noun, string_get_plural_suffix(count));
}

static void append_job_counts(const SweepRun *run, RunRequirements requirements, GString *text)
{
    const Plan *plan = run->sweep->plan;
    const SweepMetadata *metadata = result_store_get_sweep(run->store)->metadata;
    size_t planned_count = 0, assigned_count = 0, done_count = 0, without_weights_count = 0;
    for (const PlannedJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        if (job->is_deferred)
            continue;
        const JobResult *result = result_store_find_job(run->store, job->id);
        planned_count++;
        assigned_count += !job->is_in_other_shard;
        done_count += !job->is_in_other_shard && job->state == JOB_DONE;
        without_weights_count += result && !result->has_weights && job->configuration->estimate.weight_bytes > 0;
    }
    size_t optional_count = sweep_run_count_unscheduled_jobs(run).optional_job_count;
    append_count(text, "", planned_count, "job");
    g_string_append(text, " in the sweep");
    if (metadata->shard.count)
        g_string_append_printf(text, ", %zu in shard %s", assigned_count, shard_format_text(metadata->shard));
    g_string_append_printf(text, ": %zu done, %s%zu to run", done_count,
                           metadata->is_racing && metadata->is_searching ? "and with racing at most " : "",
                           requirements.job_count - optional_count);
    if (requirements.artifact_count)
        append_count(text, ", after ", requirements.artifact_count, "shared artifact");
    if (requirements.job_count)
        append_count(text, ", on ", scheduler_get_worker_count(run->scheduler), "worker");
    if (requirements.job_count && scheduler_get_rank_count(run->scheduler) > 1)
        append_count(text, " in ", scheduler_get_rank_count(run->scheduler), "rank");
    g_string_append(text, ".\n");
    size_t predictable_count = added_targets_count_predictable_jobs(run);
    if (predictable_count)
        g_string_append_printf(
            text, "%zu of the finished jobs will predict the new corpora of test_on from their stored weights.\n",
            predictable_count);
    if (optional_count)
        g_string_append_printf(text,
                               "seed: auto may then add up to %zu jobs, %zu seeds at a time, until the estimates are "
                               "precise or max_seeds (%" PRId64 ") is reached.\n",
                               optional_count, SEEDS_PER_ROUND, metadata->max_seed_count);
    else if (metadata->max_seed_count && metadata->shard.count)
        g_string_append(text, "With seed: auto, shards run the round of seeds that follows those in --base; the merge "
                              "reports whether another round is required.\n");
    if (without_weights_count && metadata->keep_weights == KEEP_WEIGHTS_ALL)
        g_string_append_printf(text,
                               "%zu of the finished jobs have no stored weights; to get them, run with a new --out.\n",
                               without_weights_count);
}

static void append_resources(const SweepRun *run, RunRequirements requirements, GString *text)
{
    g_autofree char *worker_memory = g_format_size((guint64)requirements.worker_memory_bytes);
    g_autofree char *node_memory = g_format_size((guint64)requirements.node_memory_bytes);
    g_autofree char *added_disk = g_format_size((guint64)requirements.added_disk_bytes);
    g_autofree char *peak_disk = g_format_size((guint64)requirements.peak_disk_bytes);
    g_string_append_printf(text, "Memory: up to about %s per worker, and %s of shared data per node.\n", worker_memory,
                           node_memory);
    g_string_append_printf(text, "Disk: up to about %s more in %s (keep_weights: %s), and %s free to merge it.\n",
                           added_disk, result_store_get_path(run->store),
                           keep_weights_get_name(result_store_get_sweep(run->store)->metadata->keep_weights),
                           peak_disk);
    const char *faster_kernel = blas_find_faster_kernel();
    if (faster_kernel)
        g_string_append_printf(
            text, "OpenBLAS is using its %s kernel, which is slow on this processor; set OPENBLAS_CORETYPE=%s.\n",
            blas_get_kernel_name(), faster_kernel);
}

void run_requirements_append_summary(const SweepRun *run, RunRequirements requirements, GString *text)
{
    g_string_append(text, run->sweep->context->summary->str);
    append_job_counts(run, requirements, text);
    if (requirements.job_count) {
        job_resources_append_placement(run, text);
        append_resources(run, requirements, text);
    }
}

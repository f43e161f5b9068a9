#include "workflows/status/status_summary.h"

#include <inttypes.h>

#include "results/store/lock.h"
#include "results/store/result_store.h"
#include "workflows/status/running_jobs.h"

constexpr size_t MAX_LISTED_FAILURE_COUNT = 50;

typedef struct JobCounts {
    size_t done_count, running_count, failed_count, remaining_count, dropped_count;
} JobCounts;

/* Counts the planned jobs that belong to the store's shard, and appends a line to `failure_lines` for each failed one.
 */
static JobCounts count_jobs(const ResultStore *store, const LockStatus *lock_status, GString *failure_lines)
{
    const SweepRecord *sweep = result_store_get_sweep(store);
    g_autoptr(GHashTable) assigned_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) running_ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < sweep->assigned_ids->len; i++)
        g_hash_table_add(assigned_ids, g_array_index(sweep->assigned_ids, JobId, i).text);
    for (size_t i = 0; lock_status && i < lock_status->running_tasks->len; i++)
        g_hash_table_add(running_ids, g_array_index(lock_status->running_tasks, RunningTask, i).task_id.text);

    JobCounts counts = {};
    for (size_t i = 0; i < sweep->plan->len; i++) {
        const PlanEntry *entry = sweep->plan->pdata[i];
        const JobSpec *spec = &entry->spec;
        if (sweep->metadata->shard.count && !g_hash_table_contains(assigned_ids, spec->id.text))
            continue;
        const char *failure_reason = result_store_find_failure_reason(store, spec->id);
        if (result_store_find_job(store, spec->id))
            counts.done_count++;
        else if (g_hash_table_contains(running_ids, spec->id.text))
            counts.running_count++;
        else if (!failure_reason)
            ++*(entry->is_dropped ? &counts.dropped_count : &counts.remaining_count);
        else if (++counts.failed_count <= MAX_LISTED_FAILURE_COUNT)
            g_string_append_printf(failure_lines, "%s (%s, %s, seed %" PRId64 "): %s\n", spec->id.text, spec->relation,
                                   spec->model, spec->seed, failure_reason);
    }
    if (counts.failed_count > MAX_LISTED_FAILURE_COUNT)
        g_string_append_printf(failure_lines, "... and %zu more\n", counts.failed_count - MAX_LISTED_FAILURE_COUNT);
    return counts;
}

static void write_run_state(const ResultStore *store, const LockStatus *lock_status, JobCounts counts, FILE *out)
{
    if (lock_status)
        fprintf(out, "%s (%s)\n", result_store_is_new(store) ? "a run is reading its inputs" : "a run is in progress",
                lock_status->holder);
    else if (counts.failed_count || counts.remaining_count || result_store_has_parts(store))
        fputs("incomplete, and no run is in progress; repeat the \"discosweep run\" command to resume\n", out);
    else if (result_store_get_sweep(store)->metadata->is_searching)
        fputs("seed: auto requires another round; repeat the \"discosweep run\" or submit-array command\n", out);
    else
        fputs("finished\n", out);
}

/* Returns the text that follows the number of remaining jobs. Interned. */
static const char *format_remaining_note(const SweepMetadata *metadata)
{
    if (!metadata->is_searching)
        return "";
    if (!metadata->max_seed_count)
        return " at most, since racing will drop some";
    return string_intern_printf(" in this round%s; seed: auto may add rounds, up to %" PRId64 " seeds",
                                metadata->is_racing ? ", of which racing may drop some" : "", metadata->max_seed_count);
}

Status status_summary_write(const char *results_path, bool lists_jobs, FILE *out, Error *err)
{
    g_autofree char *resolved_path = result_store_resolve_path(results_path);
    g_autoptr(LockStatus) lock_status = lock_read_status(resolved_path);
    g_autoptr(ResultStore) store = nullptr;
    TRY(result_store_open(results_path, lock_status ? STORE_READ_OR_EMPTY : STORE_READ, &store, err));
    const SweepMetadata *metadata = result_store_get_sweep(store)->metadata;
    g_autoptr(GString) failure_lines = g_string_new(nullptr);
    JobCounts counts = count_jobs(store, lock_status, failure_lines);

    fprintf(out, "%s%s%s: ", results_path, metadata->shard.count ? ", shard " : "", shard_format_text(metadata->shard));
    write_run_state(store, lock_status, counts, out);
    fprintf(out, "done     %zu\nrunning  %zu\nfailed   %zu\nleft     %zu%s\n", counts.done_count, counts.running_count,
            counts.failed_count, counts.remaining_count, format_remaining_note(metadata));
    if (counts.dropped_count)
        fprintf(out, "dropped  %zu by racing\n", counts.dropped_count);
    size_t stored_job_count = result_store_get_jobs(store)->len;
    if (stored_job_count > counts.done_count)
        fprintf(out, "other    %zu, imported or from earlier sweeps\n", stored_job_count - counts.done_count);
    if (lists_jobs && lock_status)
        running_jobs_write(store, lock_status, out);
    fprintf(out, "%s%s", failure_lines->len ? "\n" : "", failure_lines->str);
    return STATUS_OK;
}

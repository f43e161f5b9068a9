#include "workflows/status/running_jobs.h"

#include <inttypes.h>
#include <time.h>

#include "core/base/duration_format.h"
#include "core/schema/job_paths.h"
#include "models/external/metrics_file.h"

/* Returns the settings of `spec` in which another planned job of its model differs. Interned. */
static const char *format_varying_settings(const GPtrArray *plan, const JobSpec *spec)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t field_index = 0; field_index < spec->fields->field_count; field_index++) {
        Field field = spec->fields->fields[field_index];
        for (size_t i = 0; i < plan->len && !job_spec_is_corpus_field(spec, field.name); i++) {
            const JobSpec *other = &((const PlanEntry *)plan->pdata[i])->spec;
            if (!g_str_equal(other->model, spec->model) ||
                value_compare(job_spec_get_setting(other, field.name), field.value) == 0)
                continue;
            g_string_append_printf(text, "%s%s=", text->len ? " " : "", field.name);
            value_append_text(text, field.value);
            break;
        }
    }
    return string_intern(text->str);
}

static void write_spec(const GPtrArray *plan, const RunningTask *task, FILE *out)
{
    const JobSpec *spec = nullptr;
    for (size_t i = 0; i < plan->len && !spec; i++)
        if (job_id_is_equal(((const PlanEntry *)plan->pdata[i])->spec.id, task->job_id))
            spec = &((const PlanEntry *)plan->pdata[i])->spec;
    fprintf(out, "\n%s", task->task_id.text);
    if (!spec) { /* a search has added the job since it last saved the plan */
        fputc('\n', out);
        return;
    }
    const char *corpus = job_spec_get_corpus(spec);
    fprintf(out, " (%s%s%s%s, %s, seed %" PRId64,
            job_id_is_equal(task->task_id, task->job_id) ? "" : "shared artifact for ", corpus, *corpus ? ", " : "",
            spec->relation, spec->model, spec->seed);
    if (spec->fold_count)
        fprintf(out, ", fold %" PRId64, spec->fold_index);
    fputs(")\n", out);
    const char *settings = format_varying_settings(plan, spec);
    if (*settings)
        fprintf(out, "  settings  %s\n", settings);
}

static void write_program_files(const char *results_path, const char *task_id, FILE *out)
{
    g_autofree char *metrics_path = job_paths_get_metrics(results_path, task_id);
    g_autoptr(Row) metrics = metrics_file_read_last_values(metrics_path);
    for (size_t i = 0; i < metrics->field_count; i++)
        fprintf(out, "%s%s=%g%s", i ? " " : "  metrics   ", metrics->fields[i].name, metrics->fields[i].value.real,
                i + 1 == metrics->field_count ? "\n" : "");
    g_autofree char *log_path = job_paths_get_log(results_path, task_id);
    if (g_file_test(log_path, G_FILE_TEST_EXISTS))
        fprintf(out, "  log       %s\n", log_path);
}

static void write_time_left(int64_t end_time, int64_t now, FILE *out)
{
    g_autofree char *duration = duration_format_text((double)MAX(end_time - now, 0));
    if (!end_time)
        fputs("\nThe time left is unknown until a job is done.\n", out);
    else if (end_time < now)
        fputs("\nThe time left is unknown: the running jobs are slower than estimated.\n", out);
    else
        fprintf(out, "\nAbout %s left.\n", duration);
}

static int compare_by_start_time(const void *a, const void *b)
{
    const RunningTask *x = a, *y = b;
    return x->start_time != y->start_time ? (x->start_time > y->start_time ? 1 : -1)
                                          : g_strcmp0(x->task_id.text, y->task_id.text);
}

void running_jobs_write(const ResultStore *store, const LockStatus *lock_status, FILE *out)
{
    int64_t now = time(nullptr);
    write_time_left(lock_status->end_time, now, out);
    g_autoptr(GArray) tasks = g_array_copy(lock_status->running_tasks);
    g_array_sort(tasks, compare_by_start_time);
    for (size_t i = 0; i < tasks->len; i++) {
        const RunningTask *task = &g_array_index(tasks, RunningTask, i);
        if (result_store_find_job(store, task->task_id) && !result_store_find_lost_job_weights(store, task->task_id))
            continue; /* it has finished since the lock file was written */
        write_spec(result_store_get_sweep(store)->plan, task, out);
        g_autofree char *elapsed_time = duration_format_text((double)MAX(now - task->start_time, 0));
        if (task->start_time)
            fprintf(out, "  host      %s\n  elapsed   %s\n", task->host_name, elapsed_time);
        write_program_files(result_store_get_path(store), task->task_id.text, out);
    }
}

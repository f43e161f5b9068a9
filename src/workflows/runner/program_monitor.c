#include "workflows/runner/program_monitor.h"

#include <string.h>

#include "core/schema/dependency.h"

/* A configuration stops after this many failures, and the whole program after this many failed configurations, so that
   one invalid setting does not stop the others. */
constexpr size_t MAX_FAILURE_COUNT = 3;
constexpr size_t MAX_EXCERPT_LINE_COUNT = 30;
constexpr size_t MAX_EXCERPT_BYTES = 4000;

typedef struct ProgramOutcomes {
    const Model *model;
    bool has_succeeded, has_failed, has_different_errors, has_unobserved_notice;
    const char *first_error; /* interned, without digits; or nullptr */
    GPtrArray *failed_jobs;  /* the Configuration of each failure that counts */
    size_t failed_configuration_count, skipped_count;
} ProgramOutcomes;

struct ProgramMonitor {
    const SweepRun *run;
    GPtrArray *programs;      /* ProgramOutcomes */
    GHashTable *skipped_jobs; /* a set of PlannedJob pointers */
};

static void free_outcomes(void *pointer)
{
    ProgramOutcomes *outcomes = pointer;
    if (outcomes->skipped_count)
        log_notice("%zu job%s of \"%s\" did not start, because its first jobs all failed with the same error.",
                   outcomes->skipped_count, string_get_plural_suffix(outcomes->skipped_count), outcomes->model->name);
    g_ptr_array_unref(outcomes->failed_jobs);
    g_free(outcomes);
}

/* Returns nullptr if `job` is not a program's. */
static ProgramOutcomes *get_outcomes(ProgramMonitor *monitor, const PlannedJob *job)
{
    const Model *model = job->configuration->model;
    if (!model->learner->writes_log)
        return nullptr;
    for (size_t i = 0; i < monitor->programs->len; i++)
        if (g_str_equal(((ProgramOutcomes *)monitor->programs->pdata[i])->model->name, model->name))
            return monitor->programs->pdata[i];
    ProgramOutcomes *outcomes = g_new(ProgramOutcomes, 1);
    *outcomes = (ProgramOutcomes){.model = model, .failed_jobs = g_ptr_array_new()};
    g_ptr_array_add(monitor->programs, outcomes);
    return outcomes;
}

ProgramMonitor *program_monitor_new(const SweepRun *run)
{
    ProgramMonitor *monitor = g_new(ProgramMonitor, 1);
    *monitor = (ProgramMonitor){run, g_ptr_array_new_with_free_func(free_outcomes), g_hash_table_new(nullptr, nullptr)};
    const Plan *plan = run->sweep->plan;
    for (const PlannedJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        ProgramOutcomes *outcomes = get_outcomes(monitor, job);
        if (outcomes)
            outcomes->has_succeeded |= job->state == JOB_DONE;
    }
    return monitor;
}

void program_monitor_free(ProgramMonitor *monitor)
{
    if (!monitor)
        return;
    g_ptr_array_unref(monitor->programs);
    g_hash_table_unref(monitor->skipped_jobs);
    g_free(monitor);
}

void program_monitor_record_success(ProgramMonitor *monitor, const PlannedJob *job, const JobResult *result)
{
    ProgramOutcomes *outcomes = get_outcomes(monitor, job);
    if (!outcomes)
        return;
    outcomes->has_succeeded = true;
    const char *executable = row_find_string(result->spec.fields, UNOBSERVED_COLUMN, "");
    if (*executable && !outcomes->has_unobserved_notice)
        log_notice(
            "Program \"%s\" runs %s, whose reads cannot be observed, as with any static binary or container. List "
            "the files that it reads under files:, so that a change to them makes its jobs stale.",
            outcomes->model->name, executable);
    outcomes->has_unobserved_notice |= *executable != '\0';
}

static void log_excerpt(const char *log_path)
{
    g_autofree char *text = nullptr;
    size_t size;
    if (!g_file_get_contents(log_path, &text, &size, nullptr))
        return;
    const char *header = g_strrstr(text, "\n# on "), *header_end = header ? strchr(header + 1, '\n') : nullptr;
    const char *start = MAX(header_end ? header_end + 1 : text, text + size - MIN(size, MAX_EXCERPT_BYTES));
    g_autofree char *excerpt = g_strchomp(g_utf8_make_valid(start, text + size - start));
    g_auto(GStrv) lines = g_strsplit_set(excerpt, "\r\n", -1);
    size_t line_count = g_strv_length(lines);
    for (size_t i = line_count - MIN(line_count, MAX_EXCERPT_LINE_COUNT); i < line_count; i++)
        log_notice("  | %s", lines[i]);
}

static size_t count_failures(const ProgramOutcomes *outcomes, const Configuration *configuration)
{
    size_t failure_count = 0;
    for (size_t i = 0; i < outcomes->failed_jobs->len; i++)
        failure_count += outcomes->failed_jobs->pdata[i] == configuration;
    return failure_count;
}

/* A message may contain a seed or a process id. */
static const char *remove_digits(const char *message)
{
    g_auto(GStrv) parts = g_strsplit_set(message, G_CSET_DIGITS, -1);
    return string_list_join((StringList)parts, "");
}

void program_monitor_record_failure(ProgramMonitor *monitor, const PlannedJob *job, const char *message,
                                    const char *log_path)
{
    ProgramOutcomes *outcomes = get_outcomes(monitor, job);
    if (!outcomes)
        return;
    if (!outcomes->has_failed)
        log_excerpt(log_path);
    outcomes->has_failed = true;
    /* A job that failed in an earlier run does not count, so that each run gets to jobs that have not been tried. */
    if (outcomes->has_succeeded || outcomes->has_different_errors ||
        result_store_find_failure_reason(monitor->run->store, job->id))
        return;
    const char *error = remove_digits(message);
    outcomes->has_different_errors = outcomes->first_error && !g_str_equal(outcomes->first_error, error);
    outcomes->first_error = error;
    outcomes->failed_configuration_count += !count_failures(outcomes, job->configuration);
    g_ptr_array_add(outcomes->failed_jobs, (void *)job->configuration);
}

bool program_monitor_decide_to_skip(ProgramMonitor *monitor, const PlannedJob *job)
{
    ProgramOutcomes *outcomes = get_outcomes(monitor, job);
    if (!outcomes || outcomes->has_succeeded || outcomes->has_different_errors ||
        MAX(outcomes->failed_configuration_count, count_failures(outcomes, job->configuration)) < MAX_FAILURE_COUNT)
        return false;
    outcomes->skipped_count += g_hash_table_add(monitor->skipped_jobs, (void *)job);
    return true;
}

bool program_monitor_is_skipped(const ProgramMonitor *monitor, const PlannedJob *job)
{
    return g_hash_table_contains(monitor->skipped_jobs, job);
}

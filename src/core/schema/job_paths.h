/* The files of a program's jobs that are in the same directory as the results file. `task_id` is the id of a job, or
   of the shared artifact of a deterministic program. The caller frees each result with g_free. */
#pragma once

#include <glib.h>

/* The program's standard output and standard error. */
static inline char *job_paths_get_log(const char *results_path, const char *task_id)
{
    return g_strconcat(results_path, ".logs/", task_id, ".log", nullptr);
}

/* The metrics that an unfinished job has logged, as JSON lines. */
static inline char *job_paths_get_metrics(const char *results_path, const char *task_id)
{
    return g_strconcat(results_path, ".checkpoints/", task_id, ".jsonl", nullptr);
}

/* The files that an unfinished job has read. */
static inline char *job_paths_get_checkpoint_dependencies(const char *results_path, const char *task_id)
{
    return g_strconcat(results_path, ".checkpoints/", task_id, ".dependencies", nullptr);
}

/* With the `task_id` "", the parent of all checkpoint directories. */
static inline char *job_paths_get_checkpoint_directory(const char *results_path, const char *task_id)
{
    return g_strconcat(results_path, ".checkpoints/", task_id, nullptr);
}

static inline char *job_paths_get_output_directory(const char *results_path, const char *task_id)
{
    return g_strconcat(results_path, ".weights/", task_id, nullptr);
}

/* See models/training/file_snapshot.h. It exists only during a run. */
static inline char *job_paths_get_snapshot_directory(const char *results_path)
{
    return g_strconcat(results_path, ".snapshot", nullptr);
}

/* A worker's access to the results: it saves what it has trained, and loads the shared artifacts that its jobs need.
   The coordinator then adds each saved item to its ResultStore with result_store_register_job or _register_shared. */
#pragma once

#include "core/schema/job_result.h"

typedef struct JobWriter JobWriter;

/* Returns a writer for the results at `results_path`, whose lock the coordinator holds. The caller frees it. */
JobWriter *job_writer_new(const char *results_path);
void job_writer_free(JobWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobWriter, job_writer_free)

/* Saves `job` and its `arrays`. They are durable when this returns. */
[[nodiscard]] Status job_writer_save_job(JobWriter *writer, const JobResult *job, const ArrayMap *arrays, Error *err);
/* Saves the `arrays` of the shared artifact `id`, likewise. */
[[nodiscard]] Status job_writer_save_artifact(JobWriter *writer, ContentId id, const ArrayMap *arrays, Error *err);
/* Adds the arrays of the shared artifact `id` to `arrays`. Another writer has saved it, or result_store_export_shared.
 */
[[nodiscard]] Status job_writer_load_artifact(JobWriter *writer, ContentId id, ArrayMap *arrays, Error *err);

/* The part files of finished jobs and shared items, with their weight files. */
#pragma once

#include "core/schema/job_result.h"

/* Writes `job` and `arrays` as a part file of `results_path`, and large weights as a weight file. Both are durable when
   this returns. */
[[nodiscard]] Status job_part_write(const char *results_path, const JobResult *job, const ArrayMap *arrays, Error *err);
/* The same for the shared input or artifact `id`. */
[[nodiscard]] Status shared_part_write(const char *results_path, const char *id, const ArrayMap *arrays, Error *err);
/* Returns the result of the job `id` in the part `directory`, which the caller frees, and adds its arrays to `arrays`
   unless that is nullptr. Returns nullptr, with errno set as by part_file_read, on failure. */
JobResult *job_part_read_result(const char *directory, const char *id, ArrayMap *arrays);

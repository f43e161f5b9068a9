/* Reads the dependencies of programs' jobs. Jobs with the same dependencies_id share one table, which is read once. */
#pragma once

#include "core/schema/dependency.h"
#include "results/store/result_store.h"

typedef struct DependencyReader DependencyReader;

DependencyReader *dependency_reader_new();
void dependency_reader_free(DependencyReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DependencyReader, dependency_reader_free)

/* Returns the dependencies_id of `job`, which is "" if it has no dependencies. */
const char *job_result_get_dependencies_id(const JobResult *job);
/* Sets `*dependencies` to the Dependency records of `job`, which is in `store`. `reader` owns them. */
[[nodiscard]] Status dependency_reader_read_job(DependencyReader *reader, ResultStore *store, const JobResult *job,
                                                const GPtrArray **dependencies, Error *err);
/* The same for the shared artifact `id`. */
[[nodiscard]] Status dependency_reader_read_artifact(DependencyReader *reader, ResultStore *store, ContentId id,
                                                     const GPtrArray **dependencies, Error *err);

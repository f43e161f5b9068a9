#include "workflows/merge/dependency_conflicts.h"

#include <string.h>

#include "results/store/dependency_reader.h"

/* Adds the files of `job`, which is in `store`, to `hash_by_key`, which maps "MODEL PATH" to a content hash. `output`
   has the merged declarations. */
static Status add_job(GHashTable *hash_by_key, DependencyReader *reader, ResultStore *store, const JobResult *job,
                      const ResultStore *output, Error *err)
{
    const char *model = job->spec.model;
    if (!g_hash_table_insert(hash_by_key, g_strconcat(model, "\n", job_result_get_dependencies_id(job), nullptr), ""))
        return STATUS_OK; /* this table has been added */
    const GPtrArray *dependencies;
    TRY(dependency_reader_read_job(reader, store, job, &dependencies, err));
    const ModelDeclaration *declaration = model_declarations_find(result_store_get_sweep(output)->declarations, model);
    for (size_t i = 0; i < dependencies->len; i++) {
        const Dependency *dependency = dependencies->pdata[i];
        if (dependency->is_code && declaration && *declaration->version)
            continue;
        for (StringList path = STRING_LIST(dependency->path, dependency->absolute_path); *path && **path; path++) {
            g_autofree char *key = g_strconcat(model, " ", *path, nullptr);
            const char *hash = g_hash_table_lookup(hash_by_key, key);
            if (hash && strcmp(hash, dependency->hash.text) != 0)
                return INPUT_ERROR(
                    err,
                    "%s: jobs of program:%s read different versions of %s, so they cannot be pooled; run "
                    "the sweep again on each input to update it (a shard with --base), or merge into "
                    "another file",
                    result_store_get_path(store), model, *path);
            g_hash_table_insert(hash_by_key, g_steal_pointer(&key), (void *)dependency->hash.text);
        }
    }
    return STATUS_OK;
}

Status dependency_conflicts_check_duplicates(ResultStore *store, ResultStore *source, GHashTable *planned_ids,
                                             Error *err)
{
    g_autoptr(DependencyReader) reader = dependency_reader_new();
    const GPtrArray *jobs = result_store_get_jobs(source);
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i], *duplicate = result_store_find_job(store, job->spec.id);
        if (!duplicate || g_str_equal(job_result_get_dependencies_id(job), job_result_get_dependencies_id(duplicate)) ||
            !g_hash_table_contains(planned_ids, job->spec.id.text))
            continue;
        g_autoptr(GHashTable) hash_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
        TRY(add_job(hash_by_key, reader, store, duplicate, store, err));
        TRY(add_job(hash_by_key, reader, source, job, store, err));
    }
    return STATUS_OK;
}

Status dependency_conflicts_check_jobs(ResultStore *store, GHashTable *planned_ids, Error *err)
{
    g_autoptr(DependencyReader) reader = dependency_reader_new();
    g_autoptr(GHashTable) hash_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    const GPtrArray *jobs = result_store_get_jobs(store);
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i];
        if (*job_result_get_dependencies_id(job) && g_hash_table_contains(planned_ids, job->spec.id.text))
            TRY(add_job(hash_by_key, reader, store, job, store, err));
    }
    return STATUS_OK;
}

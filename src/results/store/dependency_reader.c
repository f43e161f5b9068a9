#include "results/store/dependency_reader.h"

#include "core/schema/hdf5_paths.h"

struct DependencyReader {
    GHashTable *table_by_id; /* from an interned dependencies_id or artifact id to an array of Dependency */
};

DependencyReader *dependency_reader_new()
{
    DependencyReader *reader = g_new(DependencyReader, 1);
    reader->table_by_id = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_ptr_array_unref);
    g_hash_table_insert(reader->table_by_id, "", dependency_array_new());
    return reader;
}

void dependency_reader_free(DependencyReader *reader)
{
    if (reader)
        g_hash_table_unref(reader->table_by_id);
    g_free(reader);
}

const char *job_result_get_dependencies_id(const JobResult *job)
{
    return row_find_string(job->spec.fields, DEPENDENCIES_ID_COLUMN, "");
}

static Status add_table(DependencyReader *reader, const char *id, const ArrayMap *arrays,
                        const GPtrArray **dependencies, Error *err)
{
    g_autoptr(GPtrArray) table = dependency_array_new();
    TRY(records_read_table(&DEPENDENCY_SCHEMA, arrays, PATH_DEPENDENCIES, table, err));
    *dependencies = table;
    g_hash_table_insert(reader->table_by_id, (void *)string_intern(id), g_steal_pointer(&table));
    return STATUS_OK;
}

Status dependency_reader_read_job(DependencyReader *reader, ResultStore *store, const JobResult *job,
                                  const GPtrArray **dependencies, Error *err)
{
    const char *id = job_result_get_dependencies_id(job);
    if ((*dependencies = g_hash_table_lookup(reader->table_by_id, id)))
        return STATUS_OK;
    g_autoptr(ArrayMap) arrays = array_map_new();
    TRY(result_store_read_job_arrays(store, job->spec.id, STRING_LIST(PATH_DEPENDENCIES), arrays, err));
    Status status = array_map_has_prefix(arrays, PATH_DEPENDENCIES "/")
                        ? add_table(reader, id, arrays, dependencies, err)
                        : INPUT_ERROR(err, "/" PATH_DEPENDENCIES " is missing; use the file that the run wrote");
    if (status != STATUS_OK)
        error_add_prefix(err, "%s: /" PATH_RUNS "/%s", result_store_get_path(store), job->spec.id.text);
    return status;
}

Status dependency_reader_read_artifact(DependencyReader *reader, ResultStore *store, ContentId id,
                                       const GPtrArray **dependencies, Error *err)
{
    if ((*dependencies = g_hash_table_lookup(reader->table_by_id, id.text)))
        return STATUS_OK;
    g_autoptr(ArrayMap) arrays = array_map_new();
    TRY(result_store_read_shared_arrays(store, id, arrays, err));
    Status status = add_table(reader, id.text, arrays, dependencies, err);
    if (status != STATUS_OK)
        error_add_prefix(err, "%s: /" PATH_SHARED "/%s", result_store_get_path(store), id.text);
    return status;
}

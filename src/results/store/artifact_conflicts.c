#include "results/store/artifact_conflicts.h"

#include "core/base/hash.h"

/* A sum, because a results file and a part file list their arrays in different orders. */
static uint64_t hash_unordered_arrays(const ArrayMap *arrays)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < array_map_get_count(arrays); i++) {
        const Array *array = array_map_get_array(arrays, i);
        hash += hash_add_bytes(hash_add_string(0, array->name), array->data, array->byte_count);
    }
    return hash;
}

/* Sets `*merged_id` to the interned id that the copy of the shared item `id` in `source` has after the merge. */
static Status assign_merged_id(ResultStore *store, ResultStore *source, ContentId id, const char **merged_id,
                               Error *err)
{
    g_autoptr(ArrayMap) store_arrays = array_map_new(), source_arrays = array_map_new();
    TRY(result_store_read_shared_arrays(store, id, store_arrays, err));
    TRY(result_store_read_shared_arrays(source, id, source_arrays, err));
    uint64_t source_hash = hash_unordered_arrays(source_arrays);
    bool is_conflict = source_hash != hash_unordered_arrays(store_arrays);
    *merged_id = is_conflict ? hash_format_hex(source_hash) : string_intern(id.text);
    if (is_conflict && !result_store_has_shared(store, content_id_from_string(*merged_id)))
        result_store_add_shared(store, content_id_from_string(*merged_id), g_steal_pointer(&source_arrays));
    return STATUS_OK;
}

static bool has_shared_arrays(const ResultStore *store, ContentId id)
{
    return result_store_has_shared(store, id) && !result_store_find_lost_shared_weights(store, id);
}

Status artifact_conflicts_resolve(ResultStore *store, ResultStore *source, Error *err)
{
    g_autoptr(GHashTable) merged_id_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *source_jobs = result_store_get_jobs(source);
    for (size_t job_index = 0; job_index < source_jobs->len; job_index++) {
        JobResult *job = result_store_edit_job(source, ((const JobResult *)source_jobs->pdata[job_index])->spec.id);
        if (!job->has_weights || result_store_has_job_weights(store, job->spec.id))
            continue;
        for (size_t field_index = 0; field_index < job->spec.fields->field_count; field_index++) {
            Field *field = &job->spec.fields->fields[field_index];
            if (field->value.type != VALUE_STRING || !job_spec_is_input_id_field(field->name))
                continue;
            ContentId id = content_id_from_string(field->value.string);
            if (!has_shared_arrays(store, id) || !has_shared_arrays(source, id))
                continue;
            const char *merged_id = g_hash_table_lookup(merged_id_by_id, id.text);
            if (!merged_id) {
                TRY(assign_merged_id(store, source, id, &merged_id, err));
                g_hash_table_insert(merged_id_by_id, (void *)field->value.string, (void *)merged_id);
            }
            field->value.string = merged_id;
        }
    }
    return STATUS_OK;
}

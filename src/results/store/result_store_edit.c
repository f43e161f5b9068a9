#include "results/store/result_store_edit.h"

#include "results/store/result_store_private.h"

ResultStore *result_store_new_in_memory(const char *name)
{
    ResultStore *store = result_store_new(name);
    store->sweep = sweep_record_new();
    store->is_new = true;
    return store;
}

void result_store_add_job(ResultStore *store, JobResult *job, ArrayMap *arrays)
{
    g_hash_table_insert(store->unsaved_arrays_by_id, (void *)result_store_insert_job(store, job, store->own_file),
                        arrays);
}

void result_store_remove_failure(ResultStore *store, JobId id)
{
    g_hash_table_remove(store->failure_reason_by_id, id.text);
}

GPtrArray *result_store_list_shared_ids(const ResultStore *store)
{
    GPtrArray *ids = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, store->file_by_id[PART_SHARED]);
    for (void *id; g_hash_table_iter_next(&iterator, &id, nullptr);)
        g_ptr_array_add(ids, id);
    return ids;
}

void result_store_remove_shared(ResultStore *store, ContentId id)
{
    store->has_dropped_shared |= g_hash_table_remove(store->file_by_id[PART_SHARED], id.text);
}

void result_store_request_compaction(ResultStore *store)
{
    StoreFile *file = store->own_file;
    file->must_compact = true;
    store->is_self_contained |= file->has_tables && !file->linked_weight_directory;
}

/* A store's tables in memory: creation, queries and updates. */
#include <string.h>

#include "core/schema/hdf5_paths.h"
#include "results/store/job_part.h"
#include "results/store/result_store_private.h"

ResultStore *result_store_new(const char *resolved_path)
{
    ResultStore *store = g_new(ResultStore, 1);
    *store = (ResultStore){.own_file = store_file_new(resolved_path),
                           .merged_files = g_ptr_array_new_with_free_func((GDestroyNotify)store_file_free),
                           .jobs = job_result_array_new(),
                           .dropped_weight_ids = g_hash_table_new(g_str_hash, g_str_equal),
                           .unsaved_arrays_by_id =
                               g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)array_map_free),
                           .damaged_part_paths = g_ptr_array_new_with_free_func(g_free),
                           .job_by_id = g_hash_table_new(g_str_hash, g_str_equal),
                           .failure_reason_by_id = g_hash_table_new(g_str_hash, g_str_equal)};
    for (size_t kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        store->file_by_id[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    return store;
}

void result_store_free(ResultStore *store)
{
    if (!store)
        return;
    store_commit_free(store->commit);
    g_hash_table_unref(store->dropped_weight_ids);
    g_hash_table_unref(store->unsaved_arrays_by_id);
    g_ptr_array_unref(store->damaged_part_paths);
    for (size_t kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        g_hash_table_unref(store->file_by_id[kind]);
    g_hash_table_unref(store->failure_reason_by_id);
    g_hash_table_unref(store->job_by_id);
    g_ptr_array_unref(store->jobs);
    sweep_record_free(store->sweep);
    g_ptr_array_unref(store->merged_files);
    store_file_free(store->own_file);
    lock_release(store->lock); /* last, since it removes the part directory if that is empty */
    g_free(store);
}

const char *result_store_get_path(const ResultStore *store)
{
    return store->own_file->path;
}

bool result_store_is_new(const ResultStore *store)
{
    return store->is_new;
}

void result_store_set_stop_callback(ResultStore *store, bool (*is_stop_requested)())
{
    store->is_stop_requested = is_stop_requested;
}

bool result_store_has_outdated_links(const ResultStore *store)
{
    return g_hash_table_size(store->own_file->weight_files) && !store_file_has_current_links(store->own_file);
}

bool result_store_has_parts(const ResultStore *store)
{
    return store->has_parts;
}

const SweepRecord *result_store_get_sweep(const ResultStore *store)
{
    return store->sweep;
}

SweepRecord *result_store_edit_sweep(ResultStore *store)
{
    return store->sweep;
}

const GPtrArray *result_store_get_jobs(const ResultStore *store)
{
    return store->jobs;
}

const JobResult *result_store_find_job(const ResultStore *store, JobId id)
{
    return g_hash_table_lookup(store->job_by_id, id.text);
}

JobResult *result_store_edit_job(ResultStore *store, JobId id)
{
    return g_hash_table_lookup(store->job_by_id, id.text);
}

const char *result_store_find_failure_reason(const ResultStore *store, JobId id)
{
    return result_store_find_job(store, id) ? nullptr : g_hash_table_lookup(store->failure_reason_by_id, id.text);
}

GPtrArray *result_store_list_failures(const ResultStore *store)
{
    GPtrArray *failures = job_failure_array_new();
    g_autoptr(GList) ids = g_list_sort(g_hash_table_get_keys(store->failure_reason_by_id), (GCompareFunc)strcmp);
    for (const GList *node = ids; node; node = node->next) {
        JobId id = job_id_from_string(node->data);
        const char *reason = result_store_find_failure_reason(store, id);
        if (!reason)
            continue;
        JobFailure *failure = job_failure_new();
        failure->id = id;
        failure->reason = reason;
        g_ptr_array_add(failures, failure);
    }
    return failures;
}

bool result_store_has_shared(const ResultStore *store, ContentId id)
{
    return g_hash_table_contains(store->file_by_id[PART_SHARED], id.text);
}

/* Returns the interned path of the item's weight file if that is missing or truncated, and otherwise nullptr. */
static const char *find_lost_weight_file(const ResultStore *store, PartKind kind, const char *id)
{
    const StoreFile *file = g_hash_table_lookup(store->file_by_id[kind], id);
    const WeightFile *weight_file = file ? store_file_find_weight_file(file, kind, id) : nullptr;
    if (!weight_file)
        return nullptr;
    g_autofree char *name = weight_file_get_name(kind, id), *path = store_file_locate_weights(file, name);
    return weight_file_is_lost(path, *weight_file) ? string_intern(path) : nullptr;
}

const char *result_store_find_lost_job_weights(const ResultStore *store, JobId id)
{
    const JobResult *job = result_store_find_job(store, id);
    return job && job->has_weights ? find_lost_weight_file(store, PART_JOB, id.text) : nullptr;
}

const char *result_store_find_lost_shared_weights(const ResultStore *store, ContentId id)
{
    return find_lost_weight_file(store, PART_SHARED, id.text);
}

bool result_store_has_damaged_shared_part(const ResultStore *store)
{
    return store->has_damaged_shared_part;
}

const char *result_store_insert_job(ResultStore *store, JobResult *job, StoreFile *file)
{
    const char *id = string_intern(job->spec.id.text);
    g_ptr_array_add(store->jobs, job);
    g_hash_table_insert(store->job_by_id, (void *)id, job);
    g_hash_table_insert(store->file_by_id[PART_JOB], (void *)id, file);
    return id;
}

void result_store_register_part(ResultStore *store, PartKind kind, const char *id)
{
    g_hash_table_insert(store->file_by_id[kind], (void *)id, store->own_file);
    g_hash_table_add(store->own_file->part_ids[kind], (void *)id);
    store->has_parts = true;
}

/* Copies `replacement` into `job`, keeping the fields that only `job` has. */
static void overwrite_job(JobResult *job, const JobResult *replacement)
{
    Row *fields = job->spec.fields;
    row_set_fields(fields, replacement->spec.fields);
    *job = *replacement;
    job->spec.fields = fields;
}

/* Forgets the earlier weight file of an item that has been written again. */
static void register_new_part(ResultStore *store, PartKind kind, const char *id)
{
    store_file_set_weight_file(store->own_file, kind, id, nullptr);
    if (store->commit)
        g_hash_table_remove(store->commit->staged_ids[kind], id);
    result_store_register_part(store, kind, string_intern(id));
}

const JobResult *result_store_register_job(ResultStore *store, JobResult *job)
{
    JobResult *stored_job = result_store_edit_job(store, job->spec.id);
    if (stored_job) {
        overwrite_job(stored_job, job);
        job_result_free(job);
    } else {
        result_store_insert_job(store, stored_job = job, store->own_file);
    }
    register_new_part(store, PART_JOB, stored_job->spec.id.text);
    return stored_job;
}

const JobResult *result_store_recover_job(ResultStore *store, JobId id)
{
    if (result_store_find_lost_job_weights(store, id)) /* any part file is that of an earlier attempt */
        return nullptr;
    JobResult *job = job_part_read_result(store->own_file->part_directory, id.text, nullptr);
    return job ? result_store_register_job(store, job) : nullptr;
}

void result_store_register_shared(ResultStore *store, ContentId id)
{
    register_new_part(store, PART_SHARED, id.text);
}

void result_store_add_shared(ResultStore *store, ContentId id, ArrayMap *arrays)
{
    g_hash_table_insert(store->unsaved_arrays_by_id, (void *)string_intern(id.text), arrays);
    g_hash_table_insert(store->file_by_id[PART_SHARED], (void *)string_intern(id.text), store->own_file);
}

void result_store_set_running_tasks(ResultStore *store, const GPtrArray *tasks, int64_t end_time)
{
    lock_write_running_tasks(store->lock, tasks, end_time);
}

Status result_store_save_sweep(ResultStore *store, Error *err)
{
    store->sweep->metadata->format_version = FORMAT_VERSION;
    g_autoptr(Row) attributes = record_to_row(&SWEEP_METADATA_SCHEMA, store->sweep->metadata);
    g_autoptr(ArrayMap) tables = array_map_new();
    sweep_record_write_tables(store->sweep, tables);
    store->has_parts = true;
    return part_file_write(store->own_file->part_directory, PART_SWEEP, SWEEP_PART_ID, attributes, tables, err);
}

Status result_store_save_job(ResultStore *store, const JobResult *job, const ArrayMap *arrays, Error *err)
{
    TRY(job_part_write(store->own_file->path, job, arrays, err));
    result_store_register_job(store, job_result_copy(job));
    return STATUS_OK;
}

Status result_store_save_shared(ResultStore *store, ContentId id, const ArrayMap *arrays, Error *err)
{
    TRY(shared_part_write(store->own_file->path, id.text, arrays, err));
    result_store_register_shared(store, id);
    return STATUS_OK;
}

Status result_store_save_failure(ResultStore *store, JobId id, const char *reason, Error *err)
{
    g_hash_table_insert(store->failure_reason_by_id, (void *)string_intern(id.text), (void *)string_intern(reason));
    store->has_parts = true;
    g_autoptr(Row) row = row_new();
    row_set_string(row, "reason", reason);
    return part_file_write(store->own_file->part_directory, PART_FAILURE, id.text, row, nullptr, err);
}

void result_store_drop_weights(ResultStore *store, JobId id)
{
    result_store_edit_job(store, id)->has_weights = false;
    g_hash_table_add(store->dropped_weight_ids, (void *)string_intern(id.text));
    if (store->commit)
        g_hash_table_remove(store->commit->staged_ids[PART_JOB], id.text);
}

Status result_store_delete_dropped_weights(ResultStore *store, JobId id, Error *err)
{
    StoreFile *file = store->own_file;
    g_autoptr(ArrayMap) arrays = array_map_new();
    if (!g_hash_table_contains(file->part_ids[PART_JOB], id.text) ||
        !part_file_read(file->part_directory, PART_JOB, id.text, nullptr, arrays))
        return STATUS_OK;
    array_map_remove_prefix(arrays, PATH_WEIGHTS "/");
    array_map_remove_prefix(arrays, WEIGHT_FILE_ARRAY_NAME);
    TRY(job_part_write(file->path, result_store_find_job(store, id), arrays, err));
    store_file_remove_job_weights(file, id.text);
    return STATUS_OK;
}

void result_store_remove_jobs(ResultStore *store, GHashTable *ids)
{
    g_clear_pointer(&store->commit, store_commit_free);
    GPtrArray *kept_jobs = job_result_array_new();
    for (size_t i = 0; i < store->jobs->len; i++) {
        const char *id = string_intern(((const JobResult *)store->jobs->pdata[i])->spec.id.text);
        if (!g_hash_table_contains(ids, id)) {
            g_ptr_array_add(kept_jobs, g_steal_pointer(&store->jobs->pdata[i]));
            continue;
        }
        g_hash_table_add(store->dropped_weight_ids, (void *)id);
        g_hash_table_remove(store->job_by_id, id);
        g_hash_table_remove(store->file_by_id[PART_JOB], id);
    }
    g_ptr_array_set_size(store->jobs, 0);
    g_ptr_array_extend_and_steal(store->jobs, kept_jobs);
}

void result_store_drop_shared(ResultStore *store)
{
    g_hash_table_remove_all(store->file_by_id[PART_SHARED]);
    store->has_dropped_shared = true;
}

bool result_store_has_job_weights(const ResultStore *store, JobId id)
{
    const JobResult *job = result_store_find_job(store, id);
    return job && job->has_weights && !result_store_find_lost_job_weights(store, id);
}

/* Returns whether `job` of `store` has more than `other_job` of `other_store`: more targets, or else weights. */
static bool is_more_complete(const ResultStore *store, const JobResult *job, const ResultStore *other_store,
                             const JobResult *other_job)
{
    if (!job_spec_has_all_targets(&other_job->spec, &job->spec))
        return true;
    return job_spec_has_all_targets(&job->spec, &other_job->spec) &&
           result_store_has_job_weights(store, job->spec.id) &&
           !result_store_has_job_weights(other_store, job->spec.id);
}

static void move_jobs(ResultStore *store, ResultStore *source)
{
    for (size_t i = 0; i < source->jobs->len; i++) {
        const JobResult *source_job = source->jobs->pdata[i];
        StoreFile *file = g_hash_table_lookup(source->file_by_id[PART_JOB], source_job->spec.id.text);
        JobResult *existing_job = result_store_edit_job(store, source_job->spec.id);
        if (!existing_job) {
            result_store_insert_job(store, g_steal_pointer(&source->jobs->pdata[i]), file);
        } else if (is_more_complete(source, source_job, store, existing_job)) {
            overwrite_job(existing_job, source_job);
            g_hash_table_insert(store->file_by_id[PART_JOB], (void *)string_intern(source_job->spec.id.text), file);
        }
    }
}

static void move_shared_items(ResultStore *store, const ResultStore *source)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, source->file_by_id[PART_SHARED]);
    for (void *id, *file; g_hash_table_iter_next(&iterator, &id, &file);)
        if (!g_hash_table_contains(store->file_by_id[PART_SHARED], id) ||
            result_store_find_lost_shared_weights(store, content_id_from_string(id)))
            g_hash_table_insert(store->file_by_id[PART_SHARED], id, file);
}

static void insert_or_replace(void *key, void *value, void *table)
{
    g_hash_table_insert(table, key, value);
}

void result_store_add_jobs_from(ResultStore *store, ResultStore *source)
{
    move_jobs(store, source);
    move_shared_items(store, source);
    g_hash_table_foreach(source->failure_reason_by_id, insert_or_replace, store->failure_reason_by_id);
    store_file_close(source->own_file);
    g_ptr_array_add(store->merged_files, g_steal_pointer(&source->own_file));
    while (source->merged_files->len)
        g_ptr_array_add(store->merged_files, g_ptr_array_steal_index_fast(source->merged_files, 0));
    result_store_free(source);
}

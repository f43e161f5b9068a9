/* Replaces the results file: brings a staging file up to date with the store, and renames that over the old one. */
#include <errno.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/schema/hdf5_paths.h"
#include "results/store/result_store_private.h"

void result_store_make_self_contained(ResultStore *store)
{
    store->is_self_contained = true;
}

void result_store_remove_temporaries(ResultStore *store)
{
    part_directory_remove_temporaries(store->own_file->part_directory);
    g_auto(GStrv) names = directory_list_names(store->own_file->weight_directory);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(store->own_file->weight_directory, *name, nullptr);
        if (g_str_has_suffix(*name, ".tmp"))
            directory_remove_tree(path);
    }
}

static void add_weight_file_size(void *, void *weight_file, void *byte_count)
{
    *(uint64_t *)byte_count += ((const WeightFile *)weight_file)->byte_count;
}

uint64_t result_store_get_byte_count(const ResultStore *store)
{
    uint64_t byte_count = 0;
    for (size_t i = 0; i <= store->merged_files->len; i++) {
        const StoreFile *file = i ? store->merged_files->pdata[i - 1] : store->own_file;
        byte_count += store_file_get_byte_count(file);
        if (store->is_self_contained)
            g_hash_table_foreach(file->weight_files, add_weight_file_size, &byte_count);
    }
    return byte_count;
}

static Status check_permission(const char *path, Error *err)
{
    if (access(path, W_OK) == 0 || errno == ENOENT)
        return STATUS_OK;
    return INPUT_ERROR(err, "%s: cannot write: %s; change its mode with \"chmod u+w\", or choose another output file",
                       path, g_strerror(errno));
}

/* Results that were renamed without their weight directory still use it, and the new `file` would overwrite it. */
static Status check_weight_directory_is_unused(const StoreFile *file, Error *err)
{
    if (file->has_tables || !g_file_test(file->weight_directory, G_FILE_TEST_IS_DIR))
        return STATUS_OK;
    g_autofree char *directory = g_path_get_dirname(file->path), *own_name = g_path_get_basename(file->path);
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++) {
        g_autofree char *path =
            g_strdup_printf("%.*s%s", (int)(strlen(file->path) - strlen(own_name)), file->path, *name);
        StoreFile *other = store_file_new(path);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_file_test(other->weight_directory, G_FILE_TEST_EXISTS) &&
            store_file_open_root(other))
            row_free(store_file_read_attributes(other));
        bool is_used = g_strcmp0(other->linked_weight_directory, file->weight_directory) == 0;
        store_file_free(other);
        if (is_used)
            return INPUT_ERROR(err,
                               "%s has the weights of %s, which new results would overwrite; rename it to %s.weights, "
                               "or choose another output file",
                               file->weight_directory, path, path);
    }
    return STATUS_OK;
}

Status result_store_check_writable(const ResultStore *store, double required_bytes, Error *err)
{
    const StoreFile *file = store->own_file;
    g_autofree char *directory = g_path_get_dirname(file->path);
    TRY(check_permission(file->path, err));
    TRY(check_permission(directory, err));
    TRY(check_permission(file->weight_directory, err));
    if (!store->has_parts) /* otherwise an interrupted run has created the directory */
        TRY(check_weight_directory_is_unused(file, err));
    if (store_file_is_open_for_writing(file))
        return INPUT_ERROR(err, "%s: another program has the file open for writing; close it there first", file->path);
    struct statvfs file_system;
    if (statvfs(directory, &file_system) != 0 || file_system.f_blocks == 0) /* the capacity is unknown */
        return STATUS_OK;
    uint64_t free_bytes = file_system.f_bavail * file_system.f_frsize;
    if (required_bytes <= (double)free_bytes)
        return STATUS_OK;
    g_autofree char *required_size = g_format_size((guint64)required_bytes), *free_size = g_format_size(free_bytes);
    return INPUT_ERROR(err,
                       "%s: the part files and the merged file require %s of disk space, but %s is free; free some "
                       "space, choose another output file, or set keep_weights to best or none",
                       store->own_file->path, required_size, free_size);
}

static int compare_by_id(const void *a, const void *b)
{
    return strcmp((*(JobResult *const *)a)->spec.id.text, (*(JobResult *const *)b)->spec.id.text);
}

void result_store_order_jobs(ResultStore *store, const GPtrArray *plan)
{
    GPtrArray *jobs = store->jobs;
    g_autoptr(GPtrArray) ordered_jobs = g_ptr_array_sized_new(jobs->len), unplanned_jobs = g_ptr_array_new();
    for (size_t i = 0; i < jobs->len; i++)
        ((JobResult *)jobs->pdata[i])->is_planned = false;
    for (size_t i = 0; i < plan->len; i++) {
        JobResult *job = result_store_edit_job(store, ((const PlanEntry *)plan->pdata[i])->spec.id);
        if (job && !job->is_planned) {
            job->is_planned = true;
            g_ptr_array_add(ordered_jobs, job);
        }
    }
    for (size_t i = 0; i < jobs->len; i++)
        if (!((const JobResult *)jobs->pdata[i])->is_planned)
            g_ptr_array_add(unplanned_jobs, jobs->pdata[i]);
    g_ptr_array_sort(unplanned_jobs, compare_by_id);
    g_ptr_array_extend(ordered_jobs, unplanned_jobs, nullptr, nullptr);
    for (size_t i = 0; i < jobs->len; i++)
        jobs->pdata[i] = ordered_jobs->pdata[i];
}

/* A new file takes the user data of the first input of its merge. */
static Status ensure_commit(ResultStore *store, Error *err)
{
    if (store->commit)
        return STATUS_OK;
    StoreFile *original = store->own_file;
    if (!original->has_tables && store->merged_files->len)
        original = store->merged_files->pdata[0];
    bool must_shrink = store->has_dropped_shared || g_hash_table_size(store->dropped_weight_ids);
    return store_commit_start(store->own_file, original->has_tables ? original : nullptr, store->is_self_contained,
                              must_shrink, &store->commit, err);
}

/* Copies through memory, because H5Ocopy crashes when the disk fills. */
static Status stage_item(ResultStore *store, PartKind kind, const char *id, Error *err)
{
    if (g_hash_table_contains(store->commit->staged_ids[kind], id))
        return STATUS_OK;
    ArrayLocation location;
    TRY(result_store_locate_item(store, kind, id, &location, err));
    bool is_modified = kind == PART_JOB && g_hash_table_contains(store->dropped_weight_ids, id);
    if (!is_modified && store_commit_reuse_item(store->commit, location))
        return STATUS_OK;

    JobResult *job = kind == PART_JOB ? result_store_edit_job(store, job_id_from_string(id)) : nullptr;
    bool has_weights = !job || job->has_weights;
    bool is_copied_job = job && staging_file_has_copied_item(store->commit->staging_file, location.file, kind, id);
    StringList paths = !is_copied_job ? nullptr
                       : has_weights  ? STRING_LIST(PATH_WEIGHTS)
                                      : (const char *const[]){nullptr};
    g_autoptr(ArrayMap) arrays = array_map_new();
    const ArrayMap *unsaved_arrays = g_hash_table_lookup(store->unsaved_arrays_by_id, id);
    if (unsaved_arrays)
        array_map_link_prefix(arrays, "", unsaved_arrays, "");
    else
        TRY(array_location_read_stored_arrays(location, paths, has_weights, arrays, err));
    TRY(store_commit_stage_item(store->commit, location, arrays, &has_weights, err));
    if (job)
        job->has_weights = has_weights;
    return STATUS_OK;
}

static bool return_true()
{
    return true;
}

/* A part file that is not visible yet is left to the commit, so that the coordinator does not wait for it. */
static Status stage_job_without_waiting(ResultStore *store, const JobResult *job, Error *err)
{
    bool (*is_stop_requested)() = store->is_stop_requested;
    store->is_stop_requested = return_true;
    Status status = stage_item(store, PART_JOB, job->spec.id.text, err);
    store->is_stop_requested = is_stop_requested;
    return status == STATUS_STOPPED ? STATUS_OK : status;
}

Status result_store_stage_next_jobs(ResultStore *store, bool *made_progress, Error *err)
{
    constexpr size_t BATCH_JOB_COUNT = 32; /* HDF5 is slower for a single job, with cold processor caches */
    TRY(ensure_commit(store, err));
    *made_progress = store->commit->visited_job_count + BATCH_JOB_COUNT <= store->jobs->len;
    for (size_t i = 0; *made_progress && i < BATCH_JOB_COUNT; i++) {
        const JobResult *job = store->jobs->pdata[store->commit->visited_job_count++];
        bool may_lose_weights = job->has_weights && job->keep_weights == KEEP_WEIGHTS_BEST;
        if (!may_lose_weights)
            TRY(stage_job_without_waiting(store, job, err));
    }
    return STATUS_OK;
}

/* In order of id, which does not depend on which job finished first. */
static Status stage_all_items(ResultStore *store, PartKind kind, bool (*is_stop_requested)(), Error *err)
{
    g_autoptr(GList) ids = g_list_sort(g_hash_table_get_keys(store->file_by_id[kind]), (GCompareFunc)strcmp);
    for (const GList *node = ids; node; node = node->next) {
        if (is_stop_requested && is_stop_requested())
            return STATUS_STOPPED;
        TRY(stage_item(store, kind, node->data, err));
    }
    return staging_file_remove_other_items(store->commit->staging_file, kind, store->commit->staged_ids[kind], err);
}

static Status stage_tables(const ResultStore *store, const ArrayMap *evaluation_tables, Error *err)
{
    g_autoptr(ArrayMap) tables = array_map_new();
    g_autoptr(GPtrArray) failures = result_store_list_failures(store);
    records_write_table(&JOB_RESULT_SCHEMA, store->jobs, tables, PATH_JOBS);
    if (!store->jobs->len) /* /jobs exists even if every job failed */
        array_map_put_strings(tables, PATH_JOBS "/id", nullptr, 0);
    records_write_table(&JOB_FAILURE_SCHEMA, failures, tables, PATH_FAILURES);
    array_map_link_prefix(tables, "", evaluation_tables, "");
    sweep_record_write_tables(store->sweep, tables);
    weight_files_write_table(store->commit->weight_files, tables);

    g_autoptr(Row) no_attributes = row_new();
    SweepMetadata metadata = *store->sweep->metadata;
    metadata.format_version = FORMAT_VERSION;
    metadata.user_attributes = no_attributes;
    g_autoptr(Row) attributes = record_to_row(&SWEEP_METADATA_SCHEMA, &metadata);
    bool is_self_contained = store->is_self_contained && !g_hash_table_size(store->commit->weight_files);
    return staging_file_write_root(store->commit->staging_file, attributes, store->sweep->metadata->user_attributes,
                                   tables, is_self_contained, err);
}

/* Removes only weights that these results have referred to, since a renamed file may use the same directory. */
static void remove_unused_weights(ResultStore *store)
{
    StoreFile *file = store->own_file;
    g_auto(GStrv) names = directory_list_names(file->weight_directory);
    for (char **name = names; *name; name++) {
        if (g_hash_table_contains(store->commit->weight_files, *name))
            continue;
        g_autofree char *id = g_strndup(*name, strcspn(*name, "."));
        g_autofree char *path = g_build_filename(file->weight_directory, *name, nullptr);
        const JobResult *job = result_store_find_job(store, job_id_from_string(id));
        bool is_dropped = job ? !job->has_weights && job->keep_weights == KEEP_WEIGHTS_BEST : false;
        is_dropped |=
            !(job && job->has_weights) && g_hash_table_contains(store->dropped_weight_ids, id) && file->has_tables;
        if (g_hash_table_contains(file->weight_files, *name))
            unlink(path);
        else if (is_dropped)
            store_file_remove_job_weights(file, id);
    }
    rmdir(file->weight_directory);
}

/* The keys of `ids` are the ids of the part files. */
static void remove_part_files(const StoreFile *file, PartKind kind, GHashTable *ids)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, ids);
    for (void *id; g_hash_table_iter_next(&iterator, &id, nullptr);)
        part_file_remove(file->part_directory, kind, id);
}

/* Removes only the part files that the store knows: on a file system without locks, another run may have written more.
 */
static void remove_committed_parts(ResultStore *store)
{
    const StoreFile *file = store->own_file;
    remove_part_files(file, PART_FAILURE, store->failure_reason_by_id);
    for (PartKind kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        remove_part_files(file, kind, file->part_ids[kind]);
    for (size_t i = 0; i < store->damaged_part_paths->len; i++)
        unlink(store->damaged_part_paths->pdata[i]);
    part_file_remove(file->part_directory, PART_SWEEP, SWEEP_PART_ID); /* last, since it describes the others */
    store->has_parts = false;
}

Status result_store_commit(ResultStore *store, const ArrayMap *evaluation_tables, bool (*is_stop_requested)(),
                           Error *err)
{
    if (store->commit && staging_file_is_outdated(store->commit->staging_file))
        g_clear_pointer(&store->commit, store_commit_free);
    TRY(ensure_commit(store, err));
    TRY(stage_all_items(store, PART_SHARED, is_stop_requested, err));
    TRY(stage_all_items(store, PART_JOB, is_stop_requested, err));
    TRY(stage_tables(store, evaluation_tables, err));
    TRY(staging_file_commit(store->commit->staging_file, err));
    g_ptr_array_set_size(store->commit->created_paths, 0);
    remove_unused_weights(store);
    g_clear_pointer(&store->commit, store_commit_free);
    remove_committed_parts(store);
    return STATUS_OK;
}

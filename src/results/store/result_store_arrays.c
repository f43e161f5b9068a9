/* Reads and validates the arrays of a store's jobs and shared items. */
#include <string.h>

#include "core/schema/hdf5_paths.h"
#include "results/store/result_store_private.h"

/* A merge can have a thousand inputs, which is more than a process may have open. */
static void limit_open_files(const ResultStore *store)
{
    constexpr size_t MAX_OPEN_FILE_COUNT = 64;
    if (hdf5_count_open_files() >= MAX_OPEN_FILE_COUNT)
        for (size_t i = 0; i < store->merged_files->len; i++)
            store_file_close(store->merged_files->pdata[i]);
}

Status result_store_locate_item(ResultStore *store, PartKind kind, const char *id, ArrayLocation *location, Error *err)
{
    StoreFile *file = g_hash_table_lookup(store->file_by_id[kind], id);
    if (!file)
        return INPUT_ERROR(err, "%s: the group /%s/%s is missing; use the file that the run wrote, with its weights",
                           result_store_get_path(store), array_location_get_parent_group(kind), id);
    if (!file->hdf5_file && store->merged_files->len)
        limit_open_files(store);
    *location = (ArrayLocation){file, kind, id, store->is_stop_requested};
    return STATUS_OK;
}

/* Returns false if the item `id` is in a file. */
static bool link_unsaved_arrays(const ResultStore *store, const char *id, ArrayMap *arrays)
{
    const ArrayMap *unsaved_arrays = g_hash_table_lookup(store->unsaved_arrays_by_id, id);
    if (unsaved_arrays)
        array_map_link_prefix(arrays, "", unsaved_arrays, "");
    return unsaved_arrays != nullptr;
}

Status result_store_read_job_arrays(ResultStore *store, JobId id, StringList paths, ArrayMap *arrays, Error *err)
{
    if (link_unsaved_arrays(store, id.text, arrays))
        return STATUS_OK;
    ArrayLocation location;
    TRY(result_store_locate_item(store, PART_JOB, id.text, &location, err));
    return array_location_read_arrays(location, paths, arrays, err);
}

Status result_store_read_shared_arrays(ResultStore *store, ContentId id, ArrayMap *arrays, Error *err)
{
    if (link_unsaved_arrays(store, id.text, arrays))
        return STATUS_OK;
    ArrayLocation location;
    TRY(result_store_locate_item(store, PART_SHARED, id.text, &location, err));
    return array_location_read_arrays(location, nullptr, arrays, err);
}

Status result_store_export_shared(ResultStore *store, ResultStore *source, ContentId id, Error *err)
{
    if (g_hash_table_contains(store->own_file->part_ids[PART_SHARED], id.text) &&
        !result_store_find_lost_shared_weights(store, id))
        return STATUS_OK;
    g_autoptr(ArrayMap) arrays = array_map_new();
    ArrayLocation location;
    TRY(result_store_locate_item(source, PART_SHARED, id.text, &location, err));
    TRY(array_location_read_stored_arrays(location, nullptr, true, arrays, err));
    if (weight_file_find_reference(arrays) && (source != store || !store_file_has_current_links(location.file))) {
        g_autofree char *name = weight_file_get_name(PART_SHARED, id.text);
        g_autofree char *path = store_file_locate_weights(location.file, name);
        TRY(weight_directory_link_entry(result_store_get_path(store), name, path, err));
    }
    return result_store_save_shared(store, id, arrays, err);
}

/* Returns the number of rows of the examples table `split_name` of `corpus`, or ANY_EXTENT if there is no such table.
 */
static size_t count_examples(const SweepRecord *sweep, const char *corpus, const char *split_name)
{
    const Array *ids = sweep_record_find_examples(sweep, corpus, split_name, "id");
    return ids ? ids->row_count : ANY_EXTENT;
}

/* Sets `*index_count` to the length of the array `name`, whose elements must be less than `example_count`. */
static Status validate_example_indices(ArrayMap *arrays, const char *name, size_t example_count, size_t *index_count,
                                       Error *err)
{
    const Array *array;
    TRY(array_map_require_array(arrays, name, ARRAY_U32, ANY_EXTENT, 0, &array, err));
    const uint32_t *indices = array->data;
    for (size_t i = 0; i < array->row_count; i++)
        if (indices[i] >= example_count)
            return INPUT_ERROR(err, "%s contains the index %u, but /" PATH_ALL_EXAMPLES " has %zu rows", name,
                               indices[i], example_count);
    *index_count = array->row_count;
    return STATUS_OK;
}

static Status validate_probabilities(ArrayMap *arrays, const char *name, size_t row_count, size_t column_count,
                                     Error *err)
{
    const Array *array;
    TRY(array_map_require_array(arrays, name, ARRAY_F32, row_count, column_count, &array, err));
    const float *probabilities = array->data;
    for (size_t i = 0; i < array->byte_count / sizeof(float); i++)
        if (!(probabilities[i] >= 0 && probabilities[i] <= 1))
            return INPUT_ERROR(err, "%s contains %g, which is not a probability", name, (double)probabilities[i]);
    return STATUS_OK;
}

Status result_store_read_predictions(ResultStore *store, const JobResult *job, const char *split_name, ArrayMap *arrays,
                                     Error *err)
{
    g_autofree char *predictions_name = g_strconcat(PATH_PREDICTIONS "/", split_name, nullptr);
    g_autofree char *indices_name = g_strconcat(PATH_EXAMPLE_INDICES "/", split_name, nullptr);
    TRY(result_store_read_job_arrays(store, job->spec.id,
                                     STRING_LIST(predictions_name, job->spec.fold_count ? indices_name : nullptr),
                                     arrays, err));

    const SweepRecord *sweep = store->sweep;
    const char *corpus = job_spec_get_corpus(&job->spec);
    bool is_transfer = g_str_has_prefix(split_name, corpus_get_transfer_split_name(""));
    size_t row_count = is_transfer ? ANY_EXTENT : count_examples(sweep, corpus, split_name);
    size_t column_count =
        strcmp(job->spec.relation, "all") == 0 ? string_list_get_count(sweep_record_get_classes(sweep, corpus)) : 0;
    Status status = STATUS_OK;
    if (job->spec.fold_count && !is_transfer)
        status = validate_example_indices(arrays, indices_name, count_examples(sweep, corpus, "all"), &row_count, err);
    if (status == STATUS_OK)
        status = validate_probabilities(arrays, predictions_name, row_count, column_count, err);
    if (status != STATUS_OK)
        error_add_prefix(err, "/" PATH_RUNS "/%s/", job->spec.id.text);
    const StoreFile *file = g_hash_table_lookup(store->file_by_id[PART_JOB], job->spec.id.text);
    return store_file_annotate_validation_error(file->path, status, err);
}

#include "results/store/array_location.h"

#include <string.h>

#include "core/schema/hdf5_paths.h"

const char *array_location_get_parent_group(PartKind kind)
{
    return kind == PART_JOB ? PATH_RUNS : PATH_SHARED;
}

/* Returns nullptr if the file or the group does not exist. */
static Hdf5Group *open_group(StoreFile *file, const char *hdf5_path)
{
    Hdf5Group *root = store_file_open_root(file);
    return root ? hdf5_group_open(root, hdf5_path) : nullptr;
}

/* A member that a user has added may have any type, and is skipped if it is not readable. */
static bool read_members(ArrayLocation location, const Hdf5Group *group, bool includes_weights, ArrayMap *arrays)
{
    StringList job_members =
        STRING_LIST(PATH_PREDICTIONS, PATH_HISTORY, PATH_EXAMPLE_INDICES, PATH_EXAMPLE_IDS, PATH_WEIGHTS);
    if (location.kind == PART_SHARED)
        return hdf5_group_read_arrays(group, ".", arrays);
    g_auto(GStrv) names = hdf5_group_list_members(group, ".");
    for (char **name = names; *name; name++) {
        if ((!includes_weights && strcmp(*name, PATH_WEIGHTS) == 0) || hdf5_group_read_arrays(group, *name, arrays))
            continue;
        if (string_list_contains(job_members, *name))
            return false;
        array_map_remove_prefix(arrays, *name);
        log_notice("%s: /" PATH_RUNS "/%s/%s has an unsupported type, and is not copied.", location.file->path,
                   location.id, *name);
    }
    return true;
}

/* Reads `paths`, or all members if that is nullptr, from the item's `group`. */
static bool read_group(ArrayLocation location, const Hdf5Group *group, StringList paths, bool includes_weights,
                       ArrayMap *arrays)
{
    const WeightFile *weight_file =
        includes_weights ? store_file_find_weight_file(location.file, location.kind, location.id) : nullptr;
    if (weight_file)
        weight_file_put_reference(arrays, *weight_file);
    if (!paths)
        return read_members(location, group, includes_weights && !weight_file, arrays);
    for (StringList path = paths; *path; path++)
        if (!(weight_file && g_str_has_prefix(*path, PATH_WEIGHTS)) && !hdf5_group_read_arrays(group, *path, arrays))
            return false;
    return true;
}

/* Records the weight file that the part file refers to. */
static Status finish_part_read(ArrayLocation location, bool includes_weights, ArrayMap *arrays)
{
    const WeightFile *weight_file = weight_file_find_reference(arrays);
    if (weight_file)
        store_file_set_weight_file(location.file, location.kind, location.id, weight_file);
    if (!includes_weights) {
        array_map_remove_prefix(arrays, WEIGHT_FILE_ARRAY_NAME);
        array_map_remove_prefix(arrays, PATH_WEIGHTS "/");
    }
    return STATUS_OK;
}

Status array_location_read_stored_arrays(ArrayLocation location, StringList paths, bool includes_weights,
                                         ArrayMap *arrays, Error *err)
{
    StoreFile *file = location.file;
    bool has_part_file = g_hash_table_contains(file->part_ids[location.kind], location.id);
    if (has_part_file && part_file_read(file->part_directory, location.kind, location.id, nullptr, arrays))
        return finish_part_read(location, includes_weights, arrays);

    const WeightFile *weight_file =
        location.kind == PART_SHARED ? store_file_find_weight_file(file, PART_SHARED, location.id) : nullptr;
    if (weight_file) {
        weight_file_put_reference(arrays, *weight_file);
        return STATUS_OK;
    }
    g_autofree char *hdf5_path = g_strconcat(array_location_get_parent_group(location.kind), "/", location.id, nullptr);
    g_autoptr(Hdf5Group) group = open_group(file, hdf5_path);
    if (!group && has_part_file) {
        /* Since the store was opened, a run may have merged the part file into a new file at the same path. */
        store_file_close(file);
        group = open_group(file, hdf5_path);
    }
    if (!group && has_part_file) {
        TRY(part_file_wait_for_arrays(file->part_directory, location.kind, location.id, location.is_stop_requested,
                                      arrays, err));
        return finish_part_read(location, includes_weights, arrays);
    }
    return group && read_group(location, group, paths, includes_weights, arrays)
               ? STATUS_OK
               : store_file_set_read_error(file, hdf5_path, err);
}

Status array_location_resolve_weights(ArrayLocation location, ArrayMap *arrays, Error *err)
{
    const WeightFile *reference = weight_file_find_reference(arrays);
    if (!reference)
        return STATUS_OK;
    g_autofree char *name = weight_file_get_name(location.kind, location.id);
    g_autofree char *path = store_file_locate_weights(location.file, name);
    TRY(weight_file_read_arrays(path, location.kind, *reference, arrays, err));
    array_map_remove_prefix(arrays, WEIGHT_FILE_ARRAY_NAME);
    return STATUS_OK;
}

Status array_location_read_arrays(ArrayLocation location, StringList paths, ArrayMap *arrays, Error *err)
{
    bool includes_weights = !paths;
    for (StringList path = paths; path && *path; path++)
        includes_weights |= g_str_has_prefix(*path, PATH_WEIGHTS);
    TRY(array_location_read_stored_arrays(location, paths, includes_weights, arrays, err));
    return array_location_resolve_weights(location, arrays, err);
}

#include "results/store/weight_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/array_map_file.h"
#include "core/base/files.h"
#include "core/io/hdf5_file.h"
#include "core/schema/hdf5_paths.h"

char *weight_directory_get_path(const char *results_path)
{
    return g_strconcat(results_path, ".weights", nullptr);
}

char *weight_directory_get_output_path(const char *results_path, const char *id)
{
    g_autofree char *directory = weight_directory_get_path(results_path);
    return g_build_filename(directory, id, nullptr);
}

char *weight_file_get_name(PartKind kind, const char *id)
{
    return g_strconcat(kind == PART_SHARED ? "shared-" : "", id, ".h5", nullptr);
}

const char *weight_file_get_array_prefix(PartKind kind)
{
    return kind == PART_JOB ? PATH_WEIGHTS "/" : "";
}

const WeightFile *weight_file_find_reference(const ArrayMap *arrays)
{
    const Array *array = array_map_find_array(arrays, "%s", WEIGHT_FILE_ARRAY_NAME);
    return array && array->type == ARRAY_U8 && array->byte_count == sizeof(WeightFile) ? array->data : nullptr;
}

void weight_file_put_reference(ArrayMap *arrays, WeightFile weight_file)
{
    array_map_put_array(arrays, WEIGHT_FILE_ARRAY_NAME, ARRAY_U8, sizeof weight_file, 0, &weight_file);
}

/* Creates the weight directory if it does not exist, for the users who can read the results file. Returns the path of
   its entry `name`, which the caller frees with g_free. A failure shows when that entry is written. */
static char *prepare_entry_path(const char *results_path, const char *name)
{
    g_autofree char *directory = weight_directory_get_path(results_path);
    struct stat results_status;
    mode_t mode = stat(results_path, &results_status) == 0 && results_status.st_size ? results_status.st_mode : 0666;
    if (mkdir(directory, S_IRWXU | (mode & 0666) | (mode & 0444) >> 2) == 0)
        file_sync_directory_entry(directory);
    return g_build_filename(directory, name, nullptr);
}

static bool write_hdf5_file(const char *path, const ArrayMap *arrays)
{
    g_autoptr(Hdf5File) file = hdf5_file_create(path);
    return file && hdf5_group_write_arrays(hdf5_file_get_root(file), arrays, nullptr) && hdf5_file_close(file);
}

Status weight_file_extract_arrays(const char *results_path, PartKind kind, const char *id, ArrayMap *arrays, Error *err)
{
    g_autoptr(ArrayMap) weights = array_map_new();
    array_map_link_prefix(weights, PATH_WEIGHTS "/", arrays, weight_file_get_array_prefix(kind));
    size_t byte_count = 0;
    for (size_t i = 0; i < array_map_get_count(weights); i++)
        byte_count += array_map_get_array(weights, i)->byte_count;
    if (byte_count < MIN_WEIGHT_FILE_BYTES)
        return STATUS_OK;

    g_autofree char *name = weight_file_get_name(kind, id), *path = prepare_entry_path(results_path, name);
    g_autofree char *temporary_path = file_get_temporary_path(path);
    struct stat file_status;
    if (!write_hdf5_file(temporary_path, weights) || stat(temporary_path, &file_status) != 0) {
        errno = hdf5_get_last_errno();
        Status status = file_set_write_error(path, err);
        if (truncate(temporary_path, 0) == 0) /* releases the disk space even if HDF5 still has the file open */
            unlink(temporary_path);
        return status;
    }
    TRY(file_commit_temporary(temporary_path, path, err));
    WeightFile weight_file = {(uint64_t)file_status.st_size, array_map_compute_checksum(weights, "")};
    array_map_remove_prefix(arrays, weight_file_get_array_prefix(kind));
    weight_file_put_reference(arrays, weight_file);
    return STATUS_OK;
}

Status weight_file_read_arrays(const char *path, PartKind kind, WeightFile expected, ArrayMap *arrays, Error *err)
{
    if (access(path, R_OK) != 0)
        return INPUT_ERROR(err,
                           "%s: cannot read the weight file: %s; copy its directory together with the results file, "
                           "or repeat the \"discosweep run\" command to restore it",
                           path, g_strerror(errno));
    g_autoptr(Hdf5File) file = hdf5_file_open(path);
    g_autoptr(ArrayMap) weights = array_map_new();
    if (!file || !hdf5_group_read_arrays(hdf5_file_get_root(file), PATH_WEIGHTS, weights) ||
        array_map_compute_checksum(weights, "") != expected.checksum)
        return INPUT_ERROR(err,
                           "%s: the weight file is damaged or belongs to other results; replace it with a copy, or "
                           "delete it and repeat the \"discosweep run\" command to restore it",
                           path);
    array_map_link_prefix(arrays, weight_file_get_array_prefix(kind), weights, PATH_WEIGHTS "/");
    array_map_take_ownership(arrays, g_steal_pointer(&weights), (GDestroyNotify)array_map_free);
    return STATUS_OK;
}

bool weight_file_is_lost(const char *path, WeightFile expected)
{
    struct stat file_status;
    return stat(path, &file_status) == 0 ? (uint64_t)file_status.st_size < expected.byte_count : errno == ENOENT;
}

/* Returns false, with errno set, on failure. */
static bool copy_file(const char *source_path, const char *path, mode_t mode)
{
    int source = open(source_path, O_RDONLY | O_CLOEXEC);
    int destination = source < 0 ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    bool is_copied = destination >= 0 && file_copy_contents(source, destination) && fsync(destination) == 0;
    int error_number = errno;
    close(source);
    close(destination);
    errno = error_number;
    return is_copied;
}

/* Creates `path` with the content of `source_path`, recursively. Returns false, with errno set, on failure. */
static bool link_tree(const char *source_path, const char *path)
{
    struct stat source_status;
    if (lstat(source_path, &source_status) != 0)
        return false;
    if (S_ISLNK(source_status.st_mode)) {
        g_autofree char *target = g_file_read_link(source_path, nullptr);
        return target && symlink(target, path) == 0;
    }
    if (!S_ISDIR(source_status.st_mode))
        return !S_ISREG(source_status.st_mode) || link(source_path, path) == 0 ||
               copy_file(source_path, path, source_status.st_mode);
    g_autoptr(GDir) directory = g_dir_open(source_path, 0, nullptr);
    if (!directory || mkdir(path, source_status.st_mode | S_IRWXU) != 0)
        return false;
    g_autofree char *member_path = nullptr;
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *source_member_path = g_build_filename(source_path, name, nullptr);
        g_free(member_path);
        member_path = g_build_filename(path, name, nullptr);
        if (!link_tree(source_member_path, member_path))
            return false;
    }
    if (member_path)
        file_sync_directory_entry(member_path);
    return true;
}

Status weight_directory_link_entry(const char *results_path, const char *name, const char *source_path, Error *err)
{
    g_autofree char *path = prepare_entry_path(results_path, name), *temporary_path = file_get_temporary_path(path);
    bool is_linked = link_tree(source_path, temporary_path);
    if (is_linked && g_file_test(path, G_FILE_TEST_IS_DIR))
        directory_remove_tree(path);
    Status status = is_linked && rename(temporary_path, path) == 0 ? STATUS_OK : file_set_write_error(path, err);
    directory_remove_tree(temporary_path); /* rename also leaves it if both names were links to one file */
    file_sync_directory_entry(path);
    return status;
}

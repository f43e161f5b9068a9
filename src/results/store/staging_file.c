#include "results/store/staging_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/schema/hdf5_paths.h"
#include "core/schema/sweep_metadata.h"
#include "results/store/array_location.h"
#include "results/store/user_data.h"

struct StagingFile {
    StoreFile *target, *original;
    bool is_copy;
    struct stat target_status; /* when the staging file was created; zero if there was no target */
    char *path;
    Hdf5File *hdf5_file;
    int descriptor;                             /* a second descriptor of the same file */
    Hdf5Group *parent_groups[ARRAY_KIND_COUNT]; /* runs/ and shared/ */
    GHashTable *item_ids[ARRAY_KIND_COUNT];     /* sets of interned ids: the members of `parent_groups` */
    off_t writeback_offset;                     /* writeback has been started for the bytes before it */
};

static Status check_write(const StagingFile *staging_file, bool is_written, Error *err)
{
    if (is_written)
        return STATUS_OK;
    errno = hdf5_get_last_errno();
    return file_set_write_error(staging_file->target->path, err);
}

static Status copy_original(StagingFile *file, Error *err)
{
    int source = open(file->original->path, O_RDONLY | O_CLOEXEC);
    Status status = source >= 0 && file_copy_contents(source, file->descriptor)
                        ? STATUS_OK
                        : file_set_write_error(file->target->path, err);
    if (source >= 0)
        close(source);
    file->writeback_offset = lseek(file->descriptor, 0, SEEK_END); /* the copied tables will be overwritten */
    return status;
}

static Status open_parent_group(StagingFile *file, PartKind kind, Error *err)
{
    Hdf5Group *root = hdf5_file_get_root(file->hdf5_file);
    const char *name = array_location_get_parent_group(kind);
    file->item_ids[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) ids = hdf5_group_list_members(root, name);
    for (char **id = ids; *id; id++)
        g_hash_table_add(file->item_ids[kind], (void *)string_intern(*id));
    file->parent_groups[kind] =
        hdf5_group_has_member(root, name) ? hdf5_group_open(root, name) : hdf5_group_create(root, name);
    return check_write(file, file->parent_groups[kind] != nullptr, err);
}

Status staging_file_create(StoreFile *target, StoreFile *original, bool is_copy, StagingFile **staging_file, Error *err)
{
    g_autofree char *stem = g_build_filename(target->part_directory, STAGING_FILE_STEM, nullptr);
    g_autoptr(StagingFile) file = g_new(StagingFile, 1);
    *file = (StagingFile){
        .target = target, .original = original, .is_copy = is_copy, .path = file_get_temporary_path(stem)};
    if (stat(target->path, &file->target_status) != 0)
        file->target_status = (struct stat){};
    file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return file_set_write_error(target->path, err);
    if (is_copy)
        TRY(copy_original(file, err));
    file->hdf5_file = is_copy ? hdf5_file_open_for_update(file->path) : hdf5_file_create(file->path);
    TRY(check_write(file, file->hdf5_file != nullptr, err));
    for (PartKind kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        TRY(open_parent_group(file, kind, err));
    const Hdf5Group *original_root = original && !is_copy ? store_file_open_root(original) : nullptr;
    if (original_root)
        TRY(check_write(file, user_data_copy_to_new_file(hdf5_file_get_root(file->hdf5_file), original_root), err));
    *staging_file = g_steal_pointer(&file);
    return STATUS_OK;
}

/* Returns false if some write has failed. The flush comes first, since closing a group can crash on a full disk. */
static bool close_hdf5_file(StagingFile *staging_file)
{
    bool is_flushed = staging_file->hdf5_file && hdf5_file_flush(staging_file->hdf5_file);
    for (size_t kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        g_clear_pointer(&staging_file->parent_groups[kind], hdf5_group_free);
    bool is_closed = is_flushed && hdf5_file_close(staging_file->hdf5_file);
    g_clear_pointer(&staging_file->hdf5_file, hdf5_file_free);
    return is_closed;
}

void staging_file_free(StagingFile *staging_file)
{
    if (!staging_file)
        return;
    close_hdf5_file(staging_file);
    if (truncate(staging_file->path, 0) == 0) /* releases the disk space even if HDF5 still has the file open */
        unlink(staging_file->path);
    if (staging_file->descriptor >= 0)
        close(staging_file->descriptor);
    for (size_t kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        g_clear_pointer(&staging_file->item_ids[kind], g_hash_table_unref);
    g_free(staging_file->path);
    g_free(staging_file);
}

bool staging_file_is_outdated(const StagingFile *staging_file)
{
    const struct stat *old_status = &staging_file->target_status;
    struct stat status;
    return stat(staging_file->target->path, &status) == 0 && status.st_ino == old_status->st_ino &&
           (status.st_size != old_status->st_size || status.st_mtim.tv_sec != old_status->st_mtim.tv_sec ||
            status.st_mtim.tv_nsec != old_status->st_mtim.tv_nsec);
}

bool staging_file_has_copied_item(const StagingFile *staging_file, const StoreFile *file, PartKind kind, const char *id)
{
    return staging_file->is_copy && file == staging_file->original &&
           !g_hash_table_contains(file->part_ids[kind], id) && g_hash_table_contains(staging_file->item_ids[kind], id);
}

/* Overlaps disk writes with copying, so that the final fsync has little left to do. */
static void start_writeback(StagingFile *staging_file)
{
    constexpr off_t WRITEBACK_BLOCK_BYTES = 4 << 20;
    off_t start = staging_file->writeback_offset;
    off_t end = lseek(staging_file->descriptor, 0, SEEK_END) / WRITEBACK_BLOCK_BYTES * WRITEBACK_BLOCK_BYTES;
    if (end <= start)
        return;
    sync_file_range(staging_file->descriptor, start, end - start, SYNC_FILE_RANGE_WRITE);
    staging_file->writeback_offset = end;
}

/* Makes `link_name` in `group` a link to the weight file of the item `id`, relative to the results file. */
static bool link_weight_file(const StagingFile *staging_file, Hdf5Group *group, const char *link_name, PartKind kind,
                             const char *id)
{
    g_autofree char *directory_name = g_path_get_basename(staging_file->target->weight_directory);
    g_autofree char *name = weight_file_get_name(kind, id), *path = g_build_filename(directory_name, name, nullptr);
    return hdf5_group_create_external_link(group, link_name, path, WEIGHT_FILE_GROUP);
}

/* Removes the weights in a job's `group`, and the members that `arrays` replaces. */
static bool remove_replaced_members(Hdf5Group *group, const ArrayMap *arrays)
{
    bool is_removed = hdf5_group_remove_member(group, PATH_WEIGHTS);
    for (size_t i = 0; is_removed && i < array_map_get_count(arrays); i++)
        is_removed = hdf5_group_remove_member(group, array_map_get_array(arrays, i)->name);
    return is_removed;
}

static bool write_item(StagingFile *staging_file, PartKind kind, const char *id, const ArrayMap *arrays)
{
    Hdf5Group *parent = staging_file->parent_groups[kind];
    bool exists = !g_hash_table_add(staging_file->item_ids[kind], (void *)string_intern(id));
    bool has_weight_file = weight_file_find_reference(arrays) != nullptr;
    if (kind == PART_SHARED && exists && !hdf5_group_remove_member(parent, id))
        return false;
    if (kind == PART_SHARED && has_weight_file)
        return link_weight_file(staging_file, parent, id, kind, id);
    bool is_update = kind == PART_JOB && exists;
    g_autoptr(Hdf5Group) group = is_update ? hdf5_group_open(parent, id) : hdf5_group_create(parent, id);
    return group && (!is_update || remove_replaced_members(group, arrays)) &&
           hdf5_group_write_arrays(group, arrays, WEIGHT_FILE_ARRAY_NAME) &&
           (!has_weight_file || link_weight_file(staging_file, group, PATH_WEIGHTS, kind, id));
}

Status staging_file_write_item(StagingFile *staging_file, PartKind kind, const char *id, const ArrayMap *arrays,
                               Error *err)
{
    TRY(check_write(staging_file, write_item(staging_file, kind, id, arrays), err));
    start_writeback(staging_file);
    return STATUS_OK;
}

Status staging_file_remove_other_items(StagingFile *staging_file, PartKind kind, GHashTable *kept_ids, Error *err)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, staging_file->item_ids[kind]);
    for (void *id; g_hash_table_iter_next(&iterator, &id, nullptr);) {
        bool is_item = strlen(id) == ID_LENGTH && strspn(id, "0123456789abcdef") == ID_LENGTH; /* not a user's object */
        if (is_item && !g_hash_table_contains(kept_ids, id))
            TRY(check_write(staging_file, hdf5_group_remove_member(staging_file->parent_groups[kind], id), err));
    }
    return STATUS_OK;
}

/* The old tables are removed first, so that the new ones reuse their space. */
static bool replace_tables(StagingFile *staging_file, const ArrayMap *tables)
{
    Hdf5Group *root = hdf5_file_get_root(staging_file->hdf5_file);
    if (!user_data_rename_conflicting_members(root, staging_file->target->path) ||
        !user_data_move_out_of_tables(root, tables, staging_file->target->path))
        return false;
    g_auto(GStrv) old_names = user_data_list_tables(root);
    for (char **name = old_names; *name; name++)
        if (!hdf5_group_remove_member(root, *name))
            return false;
    const Hdf5Group *original_root = staging_file->original ? store_file_open_root(staging_file->original) : nullptr;
    return hdf5_group_write_arrays(root, tables, nullptr) &&
           (!original_root || user_data_copy_table_attributes(root, original_root));
}

static bool replace_attributes(Hdf5Group *root, const Row *attributes, const Row *user_attributes)
{
    for (const RecordColumn *column = SWEEP_METADATA_SCHEMA.columns; column->name; column++)
        if (!hdf5_group_remove_attribute(root, column->name))
            return false;
    if (!hdf5_group_remove_attribute(root, WEIGHT_DIRECTORY_ATTRIBUTE) ||
        !hdf5_group_remove_attribute(root, UNUSED_BYTES_ATTRIBUTE) || !hdf5_group_write_attributes(root, attributes))
        return false;
    g_autoptr(Row) new_attributes = row_new();
    for (size_t i = 0; i < user_attributes->field_count; i++)
        if (!hdf5_group_has_attribute(root, user_attributes->fields[i].name))
            row_append_field(new_attributes, user_attributes->fields[i]);
    return hdf5_group_write_attributes(root, new_attributes);
}

Status staging_file_write_root(StagingFile *staging_file, const Row *attributes, const Row *user_attributes,
                               const ArrayMap *tables, bool is_self_contained, Error *err)
{
    TRY(check_write(staging_file, replace_tables(staging_file, tables), err));
    g_autoptr(Row) all_attributes = row_copy(attributes);
    g_autofree char *directory_name = g_path_get_basename(staging_file->target->weight_directory);
    row_set_string(all_attributes, WEIGHT_DIRECTORY_ATTRIBUTE, is_self_contained ? "" : directory_name);
    uint64_t unused_byte_count = 0;
    if (staging_file->is_copy)
        unused_byte_count =
            staging_file->original->unused_byte_count + hdf5_file_get_unused_byte_count(staging_file->hdf5_file);
    row_set_integer(all_attributes, UNUSED_BYTES_ATTRIBUTE, (int64_t)unused_byte_count);
    Hdf5Group *root = hdf5_file_get_root(staging_file->hdf5_file);
    return check_write(staging_file, replace_attributes(root, all_attributes, user_attributes), err);
}

Status staging_file_commit(StagingFile *staging_file, Error *err)
{
    const StoreFile *target = staging_file->target;
    TRY(check_write(staging_file, close_hdf5_file(staging_file), err));
    struct stat target_status = {};
    if (stat(target->path, &target_status) == 0)
        fchmod(staging_file->descriptor, target_status.st_mode);
    if (target_status.st_ino != target->inode)
        return RUNTIME_ERROR(err,
                             "%s: another process replaced the file after this command read it; finished jobs are "
                             "saved, so run the same command again to merge both",
                             target->path);
    if (staging_file_is_outdated(staging_file) || store_file_is_open_for_writing(target))
        return RUNTIME_ERROR(err,
                             "%s: another program is writing to the file; finished jobs are saved, so close it there "
                             "and run the same command again",
                             target->path);
    return file_commit_temporary(staging_file->path, target->path, err);
}

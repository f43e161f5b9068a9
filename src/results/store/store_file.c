#include "results/store/store_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/schema/sweep_metadata.h"

StoreFile *store_file_new(const char *path)
{
    StoreFile *file = g_new(StoreFile, 1);
    *file = (StoreFile){.path = g_strdup(path),
                        .part_directory = part_directory_get_path(path),
                        .weight_directory = weight_directory_get_path(path),
                        .weight_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (size_t kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        file->part_ids[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    return file;
}

void store_file_free(StoreFile *file)
{
    if (!file)
        return;
    store_file_close(file);
    for (size_t kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        g_hash_table_unref(file->part_ids[kind]);
    g_free(file->path);
    g_free(file->part_directory);
    g_free(file->weight_directory);
    g_free(file->linked_weight_directory);
    g_hash_table_unref(file->weight_files);
    g_free(file);
}

Hdf5Group *store_file_open_root(StoreFile *file)
{
    if (!file->hdf5_file)
        file->hdf5_file = hdf5_file_open(file->path);
    return file->hdf5_file ? hdf5_file_get_root(file->hdf5_file) : nullptr;
}

void store_file_close(StoreFile *file)
{
    g_clear_pointer(&file->hdf5_file, hdf5_file_free);
}

uint64_t store_file_get_byte_count(const StoreFile *file)
{
    struct stat file_status;
    uint64_t file_bytes = stat(file->path, &file_status) == 0 ? (uint64_t)file_status.st_size : 0;
    return file_bytes + part_directory_get_byte_count(file->part_directory);
}

Row *store_file_read_attributes(StoreFile *file)
{
    const Hdf5Group *root = store_file_open_root(file);
    Row *attributes = hdf5_group_read_attributes(root);
    for (const RecordColumn *column = SWEEP_METADATA_SCHEMA.columns; column->name; column++)
        if (!row_find_value(attributes, column->name))
            hdf5_group_read_attribute(root, column->name, attributes);
    g_autoptr(Row) layout = row_new();
    hdf5_group_read_attribute(root, WEIGHT_DIRECTORY_ATTRIBUTE, layout);
    hdf5_group_read_attribute(root, UNUSED_BYTES_ATTRIBUTE, layout);
    const char *name = row_find_string(layout, WEIGHT_DIRECTORY_ATTRIBUTE, "");
    const char *last_slash = strrchr(file->path, '/');
    if (*name && !strchr(name, '/'))
        file->linked_weight_directory =
            g_strdup_printf("%.*s%s", last_slash ? (int)(last_slash + 1 - file->path) : 0, file->path, name);
    file->unused_byte_count = (uint64_t)row_find_integer(layout, UNUSED_BYTES_ATTRIBUTE, 0);
    file->has_tables = true;
    return attributes;
}

bool store_file_has_current_links(const StoreFile *file)
{
    return g_strcmp0(file->linked_weight_directory, file->weight_directory) == 0;
}

bool store_file_is_open_for_writing(const StoreFile *file)
{
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return is_locked;
}

const WeightFile *store_file_find_weight_file(const StoreFile *file, PartKind kind, const char *id)
{
    g_autofree char *name = weight_file_get_name(kind, id);
    return g_hash_table_lookup(file->weight_files, name);
}

void store_file_set_weight_file(StoreFile *file, PartKind kind, const char *id, const WeightFile *weight_file)
{
    g_autofree char *name = weight_file_get_name(kind, id);
    if (weight_file)
        g_hash_table_insert(file->weight_files, g_steal_pointer(&name), g_memdup2(weight_file, sizeof *weight_file));
    else
        g_hash_table_remove(file->weight_files, name);
}

char *store_file_locate_weights(const StoreFile *file, const char *name)
{
    g_autofree char *path = g_build_filename(file->weight_directory, name, nullptr);
    if (!file->linked_weight_directory || store_file_has_current_links(file) || g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_autofree char *linked_path = g_build_filename(file->linked_weight_directory, name, nullptr);
    return g_file_test(linked_path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&linked_path) : g_steal_pointer(&path);
}

void store_file_remove_job_weights(StoreFile *file, const char *id)
{
    g_autofree char *name = weight_file_get_name(PART_JOB, id),
                    *path = g_build_filename(file->weight_directory, name, nullptr);
    g_autofree char *output_path = weight_directory_get_output_path(file->path, id);
    unlink(path);
    directory_remove_tree(output_path);
    g_hash_table_remove(file->weight_files, name);
}

static Status require_weight_table(ArrayMap *tables, const Array **names, const Array **sizes, const Array **checksums,
                                   Error *err)
{
    TRY(array_map_require_array(tables, PATH_WEIGHT_FILES "/name", ARRAY_STRING, ANY_EXTENT, 0, names, err));
    TRY(array_map_require_array(tables, PATH_WEIGHT_FILES "/bytes", ARRAY_I64, (*names)->row_count, 0, sizes, err));
    return array_map_require_array(tables, PATH_WEIGHT_FILES "/checksum", ARRAY_STRING, (*names)->row_count, 0,
                                   checksums, err);
}

Status store_file_load_weight_table(StoreFile *file, ArrayMap *tables, Error *err)
{
    if (!array_map_has_prefix(tables, PATH_WEIGHT_FILES "/"))
        return STATUS_OK;
    const Array *names, *sizes, *checksums;
    Status status = require_weight_table(tables, &names, &sizes, &checksums, err);
    if (status != STATUS_OK) {
        error_add_prefix(err, "/");
        return store_file_annotate_validation_error(file->path, status, err);
    }
    for (size_t i = 0; i < names->row_count; i++) {
        const char *name = array_get_string(names, i);
        WeightFile weight_file = {(uint64_t)((const int64_t *)sizes->data)[i],
                                  g_ascii_strtoull(array_get_string(checksums, i), nullptr, 16)};
        if (!strchr(name, '/') && g_str_has_suffix(name, ".h5") && !g_hash_table_contains(file->weight_files, name))
            g_hash_table_insert(file->weight_files, g_strdup(name), g_memdup2(&weight_file, sizeof weight_file));
    }
    return STATUS_OK;
}

void weight_files_write_table(GHashTable *weight_files, ArrayMap *tables)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(weight_files), (GCompareFunc)strcmp);
    g_autoptr(GPtrArray) rows = rows_new();
    for (const GList *node = names; node; node = node->next) {
        const WeightFile *weight_file = g_hash_table_lookup(weight_files, node->data);
        Row *row = rows_add_row(rows);
        row_set_string(row, "name", node->data);
        row_set_integer(row, "bytes", (int64_t)weight_file->byte_count);
        row_set_string(row, "checksum", hash_format_hex(weight_file->checksum));
    }
    array_map_put_rows(tables, PATH_WEIGHT_FILES, rows);
}

Status store_file_set_read_error(const StoreFile *file, const char *hdf5_path, Error *err)
{
    return INPUT_ERROR(err,
                       "%s: cannot read /%s: the HDF5 file is truncated or corrupt, or %s; restore it from a copy, or "
                       "specify another file",
                       file->path, hdf5_path,
                       *hdf5_path ? "a dataset is missing or has an unsupported type" : "uses an unsupported format");
}

Status store_file_annotate_validation_error(const char *path, Status status, Error *err)
{
    if (status != STATUS_OK)
        error_set_message(err,
                          "%s: invalid results file: %s; restore it from a copy, or run the sweep with a new --out",
                          path, err->message);
    return status;
}

#include "models/training/file_snapshot.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/base/string_util.h"

constexpr uint64_t MAX_TOTAL_COPY_BYTES = 64 << 20;
constexpr char TOTAL_BYTES_NAME[] = "snapshot_byte_count";

static size_t get_byte_count(const FileVersion *version)
{
    return sizeof *version + (version->has_contents ? version->size : 0);
}

static bool has_same_metadata(const FileVersion *version, const FileVersion *other)
{
    return other && other->size == version->size && other->change_time_ns == version->change_time_ns;
}

static void hash_large_file(const char *path, const FileVersion *known, FileVersion *version)
{
    static GHashTable *version_by_path;
    if (!version_by_path)
        version_by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!has_same_metadata(version, known))
        known = g_hash_table_lookup(version_by_path, path);
    if (has_same_metadata(version, known)) {
        version->hash = known->hash;
        return;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, nullptr);
    if (!file)
        return;
    version->hash =
        content_id_from_hash(hash_add_bytes(0, g_mapped_file_get_contents(file), g_mapped_file_get_length(file)));
    g_hash_table_insert(version_by_path, g_strdup(path), g_memdup2(version, sizeof *version));
}

const char *file_pattern_from_name(const char *name)
{
    const char *extension = strrchr(name, '.');
    return string_intern_printf("*%s", extension ? extension : "");
}

/* Returns an empty id unless `path` ends in a pattern. */
static ContentId hash_matching_names(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path), *pattern = g_path_get_basename(path);
    if (*pattern != '*' || !g_str_equal(pattern, file_pattern_from_name(pattern)))
        return (ContentId){};
    uint64_t hash = 0;
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++)
        if (**name != '.' && g_str_equal(file_pattern_from_name(*name), pattern))
            hash = hash_add_string(hash, *name);
    return content_id_from_hash(hash);
}

/* A small file is always read, because NFS caches timestamps, and their resolution is too low to show every edit. */
FileVersion *file_version_read(const char *path, const FileVersion *known)
{
    FileVersion *version = g_new0(FileVersion, 1);
    struct stat metadata;
    if (stat(path, &metadata) != 0 || !S_ISREG(metadata.st_mode)) {
        version->hash = hash_matching_names(path);
        return version;
    }
    version->size = (uint64_t)metadata.st_size;
    version->change_time_ns = (uint64_t)metadata.st_ctim.tv_sec * 1'000'000'000 + (uint64_t)metadata.st_ctim.tv_nsec;
    g_autofree char *contents = nullptr;
    size_t size;
    if (version->size > MAX_SNAPSHOT_COPY_BYTES) {
        hash_large_file(path, known, version);
    } else if (g_file_get_contents(path, &contents, &size, nullptr)) {
        version = g_realloc(version, sizeof *version + size);
        version->size = size;
        version->hash = content_id_from_hash(hash_add_bytes(0, contents, size));
        version->has_contents = true;
        memcpy(version->contents, contents, size);
    }
    return version;
}

static const Array *find_array(const ArrayMap *snapshot, const char *path)
{
    return array_map_find_array(snapshot, "snapshot%s", path);
}

const FileVersion *file_snapshot_add_file(ArrayMap *snapshot, const char *path)
{
    if (!find_array(snapshot, path)) {
        g_autofree FileVersion *version = file_version_read(path, nullptr);
        const Array *total = array_map_find_array(snapshot, "%s", TOTAL_BYTES_NAME);
        uint64_t total_bytes = (total ? *(const uint64_t *)total->data : 0) + get_byte_count(version);
        version->has_contents &= total_bytes <= MAX_TOTAL_COPY_BYTES;
        array_map_put_array(snapshot, TOTAL_BYTES_NAME, ARRAY_U64, 1, 0, &total_bytes);
        array_map_put_array(snapshot, string_intern_printf("snapshot%s", path), ARRAY_U8, get_byte_count(version), 0,
                            version);
    }
    return find_array(snapshot, path)->data;
}

void file_snapshot_link_file(ArrayMap *snapshot, const ArrayMap *source, const char *path)
{
    const Array *array = find_array(source, path);
    if (!find_array(snapshot, path))
        array_map_link_array(snapshot, array->name, array);
}

static char *get_entry_path(const char *directory, const char *path)
{
    return g_build_filename(directory, content_id_from_hash(hash_add_string(0, path)).text, nullptr);
}

static FileVersion *read_entry(const char *entry_path)
{
    g_autofree char *bytes = nullptr;
    size_t size;
    bool is_valid = g_file_get_contents(entry_path, &bytes, &size, nullptr) && size >= sizeof(FileVersion) &&
                    size == get_byte_count((FileVersion *)bytes);
    return is_valid ? (FileVersion *)g_steal_pointer(&bytes) : nullptr;
}

FileVersion *file_snapshot_find_file(const ArrayMap *shared_data, const char *directory, const char *path)
{
    const Array *array = find_array(shared_data, path);
    g_autofree char *entry_path = get_entry_path(directory, path);
    return array ? g_memdup2(array->data, array->byte_count) : read_entry(entry_path);
}

Status file_snapshot_commit_file(const char *directory, const char *path, const FileVersion *version, ContentId *hash,
                                 Error *err)
{
    g_autofree char *entry_path = get_entry_path(directory, path),
                    *temporary_path = file_get_temporary_path(entry_path);
    if (g_mkdir_with_parents(directory, 0700) != 0 ||
        !g_file_set_contents_full(temporary_path, (const char *)version, (gssize)get_byte_count(version),
                                  G_FILE_SET_CONTENTS_NONE, 0600, nullptr))
        return file_set_write_error(entry_path, err);
    /* Unlike rename, link never replaces an entry. Some file systems do not have it. */
    if (link(temporary_path, entry_path) != 0 && errno != EEXIST && access(entry_path, F_OK) != 0)
        rename(temporary_path, entry_path);
    unlink(temporary_path);
    g_autofree FileVersion *committed = read_entry(entry_path);
    if (!committed)
        return file_set_write_error(entry_path, err);
    *hash = committed->hash;
    return STATUS_OK;
}

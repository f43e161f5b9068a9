#include "results/store/part_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/base/array_map_file.h"
#include "core/base/files.h"
#include "core/base/string_util.h"

static const char *const FILE_NAME_PREFIXES[PART_KIND_COUNT] = {
    [PART_JOB] = "job-", [PART_SHARED] = "shared-", [PART_FAILURE] = "failed-", [PART_SWEEP] = "study-"};
constexpr char CHECKSUM_ARRAY_NAME[] = "checksum";
constexpr char ROW_ARRAY_NAME[] = "row";
constexpr char ITEM_ARRAY_PREFIX[] = "/"; /* so that an item's array may also be named "row" */
constexpr int NETWORK_TIMEOUT_SECONDS = 90;
constexpr char TEMPORARY_EXTENSION[] = ".tmp";

char *part_directory_get_path(const char *results_path)
{
    return g_strconcat(results_path, ".parts", nullptr);
}

/* Returns PART_KIND_COUNT if `file_name` has none of the prefixes. */
static PartKind get_part_kind(const char *file_name)
{
    PartKind kind = 0;
    while (kind < PART_KIND_COUNT && !g_str_has_prefix(file_name, FILE_NAME_PREFIXES[kind]))
        kind++;
    return kind;
}

void part_directory_list_ids(const char *directory, GPtrArray *ids[PART_KIND_COUNT])
{
    for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++)
        ids[kind] = g_ptr_array_new();
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++) {
        PartKind kind = get_part_kind(*name);
        if (kind < PART_KIND_COUNT && !strchr(*name, '.'))
            g_ptr_array_add(ids[kind], (void *)string_intern(*name + strlen(FILE_NAME_PREFIXES[kind])));
    }
}

uint64_t part_directory_get_byte_count(const char *directory)
{
    uint64_t byte_count = 0;
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, nullptr);
        struct stat file_status;
        if (!g_str_has_suffix(*name, TEMPORARY_EXTENSION) && stat(path, &file_status) == 0)
            byte_count += (uint64_t)file_status.st_size;
    }
    return byte_count;
}

void part_directory_remove_temporaries(const char *directory)
{
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++) {
        bool has_known_prefix = get_part_kind(*name) < PART_KIND_COUNT || g_str_has_prefix(*name, STAGING_FILE_STEM);
        g_autofree char *path = g_build_filename(directory, *name, nullptr);
        if (has_known_prefix && g_str_has_suffix(*name, TEMPORARY_EXTENSION))
            unlink(path);
    }
}

char *part_file_get_path(const char *directory, PartKind kind, const char *id)
{
    return g_strconcat(directory, "/", FILE_NAME_PREFIXES[kind], id, nullptr);
}

static uint64_t compute_checksum(const ArrayMap *content)
{
    return array_map_compute_checksum(content, ROW_ARRAY_NAME) + array_map_compute_checksum(content, ITEM_ARRAY_PREFIX);
}

static bool has_valid_checksum(const ArrayMap *content)
{
    const Array *first_array = array_map_get_count(content) ? array_map_get_array(content, 0) : nullptr;
    if (!first_array || strcmp(first_array->name, CHECKSUM_ARRAY_NAME) != 0)
        return first_array && strcmp(first_array->name, ROW_ARRAY_NAME) == 0; /* written by release 0.1.0 */
    uint64_t checksum = compute_checksum(content);
    return first_array->byte_count == sizeof checksum && memcmp(first_array->data, &checksum, sizeof checksum) == 0;
}

Status part_file_write(const char *directory, PartKind kind, const char *id, const Row *row, const ArrayMap *arrays,
                       Error *err)
{
    g_autoptr(GString) row_bytes = g_string_new(nullptr);
    g_autoptr(ArrayMap) content = array_map_new();
    if (row)
        row_serialise(row, row_bytes);
    uint64_t *checksum = array_map_allocate_array(content, CHECKSUM_ARRAY_NAME, ARRAY_U64, 1, 0);
    array_map_put_array(content, ROW_ARRAY_NAME, ARRAY_U8, row_bytes->len, 0, row_bytes->str);
    if (arrays)
        array_map_link_prefix(content, ITEM_ARRAY_PREFIX, arrays, "");
    *checksum = compute_checksum(content);

    g_autofree char *path = part_file_get_path(directory, kind, id), *temporary_path = file_get_temporary_path(path);
    int descriptor = open(temporary_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool is_written = descriptor >= 0 && array_map_serialise(content, descriptor);
    Status status = is_written ? STATUS_OK : file_set_write_error(path, err);
    if (descriptor >= 0 && close(descriptor) != 0 && is_written)
        status = file_set_write_error(path, err);
    if (status == STATUS_OK)
        return file_commit_temporary(temporary_path, path, err);
    unlink(temporary_path);
    return status;
}

bool part_file_read(const char *directory, PartKind kind, const char *id, Row **row, ArrayMap *arrays)
{
    g_autofree char *path = part_file_get_path(directory, kind, id);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    g_autoptr(ArrayMap) content = array_map_read_file(descriptor);
    int error_number = content ? EBADMSG : errno;
    close(descriptor);
    const Array *row_bytes =
        content && has_valid_checksum(content) ? array_map_find_array(content, "%s", ROW_ARRAY_NAME) : nullptr;
    if (!row_bytes || (row && !(*row = row_deserialise(row_bytes->data, row_bytes->byte_count)))) {
        errno = error_number;
        return false;
    }
    if (arrays) {
        array_map_link_prefix(arrays, "", content, ITEM_ARRAY_PREFIX);
        array_map_take_ownership(arrays, g_steal_pointer(&content), (GDestroyNotify)array_map_free);
    }
    return true;
}

/* Returns whether `directory` is on a file system whose clients cache directory entries. */
static bool caches_entries(const char *directory)
{
    constexpr uint32_t CIFS_MAGIC = 0xFF534D42;
    constexpr uint32_t SMB2_MAGIC = 0xFE534D42;
    constexpr uint32_t FUSE_MAGIC = 0x65735546;
    struct statfs file_system;
    uint32_t type = statfs(directory, &file_system) == 0 ? (uint32_t)file_system.f_type : 0;
    return type == NFS_SUPER_MAGIC || type == CIFS_MAGIC || type == SMB2_MAGIC || type == FUSE_MAGIC ||
           type == V9FS_MAGIC;
}

Status part_file_wait_for_arrays(const char *directory, PartKind kind, const char *id, bool (*is_stop_requested)(),
                                 ArrayMap *arrays, Error *err)
{
    constexpr int RETRIES_PER_SECOND = 10;
    for (int retry_count = 0; !part_file_read(directory, kind, id, nullptr, arrays); retry_count++) {
        int error_number = errno;
        g_autofree char *path = part_file_get_path(directory, kind, id);
        if (error_number != ENOENT && error_number != ESTALE)
            return RUNTIME_ERROR(err, "%s: cannot read the part file: %s; run the same command again to replace it",
                                 path, error_number == EBADMSG ? "it is damaged" : g_strerror(error_number));
        if (is_stop_requested && is_stop_requested())
            return STATUS_STOPPED;
        int timeout_seconds = caches_entries(directory) ? NETWORK_TIMEOUT_SECONDS : 1;
        if (retry_count >= timeout_seconds * RETRIES_PER_SECOND || !directory_revalidate(directory))
            return RUNTIME_ERROR(
                err,
                "%s: host %s cannot find the part file; if it was deleted, run the same command again, "
                "and otherwise put --out on a file system that all nodes share",
                path, g_get_host_name());
        g_usleep(G_USEC_PER_SEC / RETRIES_PER_SECOND);
    }
    return STATUS_OK;
}

void part_file_remove(const char *directory, PartKind kind, const char *id)
{
    g_autofree char *path = part_file_get_path(directory, kind, id);
    unlink(path);
}

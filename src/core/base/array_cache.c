/* An entry is a serialised ArrayMap, with one more array that contains the checksum of the others. */
#include "core/base/array_cache.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/hash.h"

constexpr off_t MAX_CACHE_BYTES = 256 << 20;
constexpr size_t READ_BUFFER_BYTES = 1 << 16;
constexpr size_t MAX_DIRECTORY_DEPTH = 16; /* ends a cycle of symbolic links */
constexpr char DATA_PREFIX[] = "data/";
constexpr char CHECKSUM_NAME[] = "checksum";

/* ---- Keys ---- */

static bool hash_file(uint64_t *key, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char buffer[READ_BUFFER_BYTES];
    do {
        size_t byte_count = fread(buffer, 1, sizeof buffer, file);
        *key = hash_add_bytes(*key, buffer, byte_count);
    } while (!feof(file) && !ferror(file));
    bool is_complete = !ferror(file);
    fclose(file);
    return is_complete;
}

static bool hash_tree(uint64_t *key, const char *path, size_t depth)
{
    struct stat status;
    if (stat(path, &status) != 0 || depth > MAX_DIRECTORY_DEPTH)
        return false;
    if (!S_ISDIR(status.st_mode))
        return S_ISREG(status.st_mode) && hash_file(key, path);
    g_auto(GStrv) names = directory_list_names(path);
    for (char **name = names; *name; name++) {
        g_autofree char *child_path = g_build_filename(path, *name, nullptr);
        *key = hash_add_string(*key, *name);
        if (!hash_tree(key, child_path, depth + 1))
            return false;
    }
    *key = hash_add_string(*key, "/");
    return true;
}

bool array_cache_hash_path(uint64_t *key, const char *path)
{
    g_autofree char *name = g_path_get_basename(path); /* the extension can select the format */
    *key = hash_add_string(*key, name);
    return !g_str_equal(path, "-") && hash_tree(key, path, 0);
}

/* For dl_iterate_phdr. If `object` is the ELF object that contains this function, extends the uint64_t at `key` by its
   code and constants, and returns 1, which ends the iteration. */
static int hash_own_code(struct dl_phdr_info *object, size_t, void *key)
{
    const ElfW(Phdr) *segments = object->dlpi_phdr, *end = segments + object->dlpi_phnum;
    uintptr_t own_address = (uintptr_t)hash_own_code - object->dlpi_addr;
    bool is_own_object = false;
    for (const ElfW(Phdr) *segment = segments; segment < end; segment++)
        is_own_object |= segment->p_type == PT_LOAD && own_address - segment->p_vaddr < segment->p_memsz;
    for (const ElfW(Phdr) *segment = segments; is_own_object && segment < end; segment++) {
        const void *start = (const void *)(object->dlpi_addr + segment->p_vaddr); // NOLINT(performance-no-int-to-ptr)
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R)
            *(uint64_t *)key = hash_add_bytes(*(uint64_t *)key, start, segment->p_memsz);
    }
    return is_own_object;
}

/* The caller frees the result with g_free, here and in the next function. */
static char *get_cache_directory()
{
    return g_build_filename(g_get_user_cache_dir(), "discosweep", nullptr);
}

static char *get_entry_path(uint64_t key)
{
    dl_iterate_phdr(hash_own_code, &key);
    g_autofree char *directory = get_cache_directory();
    return g_build_filename(directory, hash_format_hex(key), nullptr);
}

/* ---- Entries ---- */

static uint64_t compute_checksum(const ArrayMap *arrays)
{
    uint64_t checksum = array_map_hash_prefix(0, arrays, "");
    for (size_t i = 0; i < array_map_get_count(arrays); i++)
        checksum = hash_add_string(checksum, array_map_get_array(arrays, i)->name);
    return checksum;
}

ArrayMap *array_cache_load_entry(uint64_t key)
{
    g_autofree char *path = get_entry_path(key);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return nullptr;
    ArrayMap *entry = array_map_load_mapped(descriptor);
    futimens(descriptor, nullptr); /* marks it as recently used */
    close(descriptor);
    if (!entry)
        return nullptr;
    g_autoptr(ArrayMap) arrays = array_map_new();
    array_map_link_prefix(arrays, "", entry, DATA_PREFIX);
    array_map_take_ownership(arrays, entry, (GDestroyNotify)array_map_free);
    const Array *checksum = array_map_find_array(entry, "%s", CHECKSUM_NAME);
    uint64_t expected = compute_checksum(arrays);
    bool is_intact =
        checksum && checksum->byte_count == sizeof expected && memcmp(checksum->data, &expected, sizeof expected) == 0;
    return is_intact ? g_steal_pointer(&arrays) : nullptr;
}

typedef struct CacheFile {
    const char *name;
    struct stat status;
} CacheFile;

static int compare_by_decreasing_time(const void *left, const void *right)
{
    time_t a = ((const CacheFile *)left)->status.st_mtime, b = ((const CacheFile *)right)->status.st_mtime;
    return (a < b) - (a > b);
}

/* The most recently used entry is kept, whatever its size. */
static void evict_entries(const char *directory)
{
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    g_auto(GStrv) names = directory_list_names(directory);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(CacheFile));
    for (char **name = names; *name; name++) {
        CacheFile file = {.name = *name};
        if (fstatat(descriptor, *name, &file.status, 0) == 0)
            g_array_append_val(files, file);
    }
    g_array_sort(files, compare_by_decreasing_time);
    off_t total_bytes = 0;
    for (size_t i = 0; i < files->len; i++) {
        const CacheFile *file = &g_array_index(files, CacheFile, i);
        total_bytes += file->status.st_size;
        if (i > 0 && total_bytes > MAX_CACHE_BYTES)
            unlinkat(descriptor, file->name, 0);
    }
    close(descriptor);
}

void array_cache_save_entry(uint64_t key, const ArrayMap *arrays)
{
    struct rlimit file_size_limit;
    if (getrlimit(RLIMIT_FSIZE, &file_size_limit) != 0 || file_size_limit.rlim_cur != RLIM_INFINITY)
        return; /* exceeding the limit would raise SIGXFSZ */
    g_autoptr(ArrayMap) entry = array_map_new();
    array_map_link_prefix(entry, DATA_PREFIX, arrays, "");
    array_map_put_array(entry, CHECKSUM_NAME, ARRAY_U64, 1, 0, &(uint64_t){compute_checksum(arrays)});

    g_autofree char *directory = get_cache_directory(), *path = get_entry_path(key);
    g_autofree char *temporary_path = file_get_temporary_path(path);
    g_mkdir_with_parents(directory, 0700);
    int descriptor = open(temporary_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    bool is_written = array_map_serialise(entry, descriptor); /* the checksum makes fsync unnecessary */
    if (close(descriptor) != 0 || !is_written || rename(temporary_path, path) != 0)
        unlink(temporary_path);
    evict_entries(directory);
}

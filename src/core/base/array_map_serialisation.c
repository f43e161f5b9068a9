/* The serialised form of an ArrayMap: a header, an entry for each array, the names, then the array data. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/array_map_file.h"
#include "core/base/files.h"
#include "core/base/hash.h"

constexpr char MAGIC[8] = "dsweep1";
constexpr size_t ALIGNMENT = 64;
constexpr size_t MAX_BUFFERED_ARRAY_BYTES = 1 << 16; /* smaller arrays share one write */

typedef struct SerialisedHeader {
    char magic[8];
    uint64_t byte_count, array_count;
} SerialisedHeader;

typedef struct SerialisedArray {
    uint64_t name_offset, type, row_count, column_count, data_offset, byte_count;
} SerialisedArray;

static size_t align_offset(size_t offset)
{
    return (offset + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static GString *build_index(const ArrayMap *map)
{
    size_t array_count = array_map_get_count(map);
    GString *index =
        g_string_set_size(g_string_new(nullptr), sizeof(SerialisedHeader) + array_count * sizeof(SerialisedArray));
    size_t name_offset = index->len;
    for (size_t i = 0; i < array_count; i++)
        g_string_append_len(index, array_map_get_array(map, i)->name,
                            (gssize)strlen(array_map_get_array(map, i)->name) + 1);
    SerialisedHeader *header = (SerialisedHeader *)index->str;
    *header = (SerialisedHeader){.byte_count = index->len, .array_count = array_count};
    memcpy(header->magic, MAGIC, sizeof MAGIC);
    for (size_t i = 0; i < array_count; i++) {
        const Array *array = array_map_get_array(map, i);
        size_t start = align_offset(header->byte_count);
        ((SerialisedArray *)(header + 1))[i] = (SerialisedArray){name_offset,         array->type, array->row_count,
                                                                 array->column_count, start,       array->byte_count};
        name_offset += strlen(array->name) + 1;
        header->byte_count = start + array->byte_count;
    }
    return index;
}

bool array_map_serialise(const ArrayMap *map, int descriptor)
{
    static const char padding[ALIGNMENT];
    g_autoptr(GString) pending = build_index(map);
    size_t offset = pending->len;
    for (size_t i = 0; i < array_map_get_count(map); i++) {
        const Array *array = array_map_get_array(map, i);
        g_string_append_len(pending, padding, (gssize)(align_offset(offset) - offset));
        offset = align_offset(offset) + array->byte_count;
        if (array->byte_count < MAX_BUFFERED_ARRAY_BYTES) {
            g_string_append_len(pending, array->data, (gssize)array->byte_count);
            continue;
        }
        if (!file_write_all(descriptor, pending->str, pending->len) ||
            !file_write_all(descriptor, array->data, array->byte_count))
            return false;
        g_string_truncate(pending, 0);
    }
    return file_write_all(descriptor, pending->str, pending->len);
}

/* Takes ownership of `resource`, which contains the `byte_count` bytes at `contents`. Returns nullptr if they are
   malformed. */
static ArrayMap *deserialise_map(const char *contents, size_t byte_count, void *resource, GDestroyNotify release)
{
    g_autoptr(ArrayMap) map = array_map_new();
    array_map_take_ownership(map, resource, release);
    const SerialisedHeader *header = (const SerialisedHeader *)contents;
    if (byte_count < sizeof *header || memcmp(header->magic, MAGIC, sizeof MAGIC) != 0 ||
        header->byte_count != byte_count ||
        header->array_count > (byte_count - sizeof *header) / sizeof(SerialisedArray))
        return nullptr;
    for (size_t i = 0; i < header->array_count; i++) {
        SerialisedArray entry = ((const SerialisedArray *)(header + 1))[i];
        if (entry.type > ARRAY_STRING || entry.data_offset > byte_count ||
            entry.byte_count > byte_count - entry.data_offset || entry.name_offset >= byte_count ||
            !memchr(contents + entry.name_offset, 0, byte_count - entry.name_offset))
            return nullptr;
        Array array = {nullptr,          (ArrayType)entry.type,       entry.row_count, entry.column_count,
                       entry.byte_count, contents + entry.data_offset};
        array_map_link_array(map, contents + entry.name_offset, &array);
    }
    return g_steal_pointer(&map);
}

ArrayMap *array_map_load_mapped(int descriptor)
{
    GMappedFile *file = g_mapped_file_new_from_fd(descriptor, false, nullptr);
    return file ? deserialise_map(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), file,
                                  (GDestroyNotify)g_mapped_file_unref)
                : nullptr;
}

ArrayMap *array_map_read_file(int descriptor)
{
    struct stat file_status;
    if (fstat(descriptor, &file_status) != 0)
        return nullptr;
    size_t capacity = align_offset((size_t)file_status.st_size + 1), byte_count = 0;
    char *contents = aligned_alloc(ALIGNMENT, capacity);
    if (!contents)
        return nullptr;
    for (ssize_t read_count = 1; read_count != 0 && byte_count < (size_t)file_status.st_size;) {
        read_count = pread(descriptor, contents + byte_count, capacity - byte_count, (off_t)byte_count);
        if (read_count < 0 && errno != EINTR) {
            free(contents);
            return nullptr;
        }
        byte_count += (size_t)MAX(read_count, 0);
    }
    ArrayMap *map = deserialise_map(contents, byte_count, contents, free);
    if (!map)
        errno = EBADMSG;
    return map;
}

uint64_t array_map_compute_checksum(const ArrayMap *map, const char *prefix)
{
    uint64_t checksum = 0;
    for (size_t i = 0; i < array_map_get_count(map); i++) {
        const Array *array = array_map_get_array(map, i);
        if (!g_str_has_prefix(array->name, prefix))
            continue;
        uint64_t header[] = {array->type, array->row_count, array->column_count};
        uint64_t hash = hash_add_bytes(hash_add_string(0, array->name), header, sizeof header);
        checksum += hash_add_bytes(hash, array->data, array->byte_count);
    }
    return checksum;
}

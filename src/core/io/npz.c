#include "core/io/npz.h"

#include <string.h>
#include <zip.h>

#include "core/io/npy.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static const char MEMBER_SUFFIX[] = ".npy";

/* Sets `*contents`, which the caller frees, to the decompressed array `name`. */
static Status read_member(zip_t *archive, const char *path, const char *name, GBytes **contents, Error *err)
{
    g_autofree char *member_name = g_strconcat(name, MEMBER_SUFFIX, nullptr);
    zip_stat_t member = {};
    g_autoptr(zip_file_t) file =
        zip_stat(archive, member_name, 0, &member) == 0 ? zip_fopen(archive, member_name, 0) : nullptr;
    g_autofree char *bytes = file ? g_try_malloc(member.size) : nullptr;
    /* The read at the end of the member verifies its checksum. */
    if (!bytes || zip_fread(file, bytes, member.size) != (zip_int64_t)member.size || zip_fread(file, &(char){}, 1) != 0)
        return INPUT_ERROR(err, "%s: the array \"%s\" is corrupt or does not fit in memory; save it again", path, name);
    *contents = g_bytes_new_take(g_steal_pointer(&bytes), member.size);
    return STATUS_OK;
}

Status npz_read(const char *path, NumberTable *table, Error *err)
{
    g_autoptr(zip_t) archive = zip_open(path, ZIP_RDONLY, nullptr);
    if (!archive)
        return INPUT_ERROR(err, "%s: the .npz file is truncated or corrupt; save it again with numpy.savez", path);
    g_autoptr(GHashTable) arrays =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_bytes_unref);
    StringList names = nullptr, numeric_names = nullptr;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        const char *member_name = zip_get_name(archive, (zip_uint64_t)i, 0);
        if (!member_name || !g_str_has_suffix(member_name, MEMBER_SUFFIX))
            continue;
        const char *name =
            string_intern_printf("%.*s", (int)(strlen(member_name) - strlen(MEMBER_SUFFIX)), member_name);
        GBytes *contents;
        TRY(read_member(archive, path, name, &contents, err));
        g_hash_table_insert(arrays, (char *)name, contents);
        names = string_list_append(names, name);
        if (npy_has_numbers(g_bytes_get_data(contents, nullptr), g_bytes_get_size(contents)))
            numeric_names = string_list_append(numeric_names, name);
    }
    if (!names)
        return INPUT_ERROR(
            err,
            "%s: the file is a zip archive without arrays, such as torch.save writes; save the matrix with numpy.save",
            path);
    const char *values_name, *ids_name;
    TRY(number_table_select_arrays(path, names, numeric_names, &values_name, &ids_name, err));
    GBytes *values = g_hash_table_lookup(arrays, values_name);
    TRY(npy_parse(path, g_bytes_get_data(values, nullptr), g_bytes_get_size(values), table, err));
    if (!ids_name)
        return STATUS_OK;
    GBytes *ids = g_hash_table_lookup(arrays, ids_name);
    return npy_parse_row_ids(path, g_bytes_get_data(ids, nullptr), g_bytes_get_size(ids), table, err);
}

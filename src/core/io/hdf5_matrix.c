#include "core/io/hdf5_matrix.h"

#include <inttypes.h>

#include "core/io/hdf5_library.h"
#include "core/io/hdf5_lzf.h"

/* h5py stores NumPy's bool as an enumeration. */
static bool is_numeric_dataset(const Hdf5Group *root, const char *name)
{
    g_auto(Hdf5Handle) dataset = H5Dopen2(root->handle, name, H5P_DEFAULT);
    g_auto(Hdf5Handle) type = H5Dget_type(dataset);
    H5T_class_t type_class = H5Tget_class(type);
    return type_class == H5T_FLOAT || type_class == H5T_INTEGER || type_class == H5T_ENUM;
}

/* Fills `shape` and returns the number of axes, which is 0 if `dataset` is invalid. */
static size_t get_shape(hid_t dataset, uint64_t shape[H5S_MAX_RANK])
{
    g_auto(Hdf5Handle) space = H5Dget_space(dataset);
    hsize_t extents[H5S_MAX_RANK];
    int axis_count = H5Sget_simple_extent_dims(space, extents, nullptr);
    for (int i = 0; i < axis_count; i++)
        shape[i] = extents[i];
    return (size_t)MAX(axis_count, 0);
}

/* Rejects `dataset` if it requires a filter that the library does not have. */
static Status check_filters(hid_t dataset, const char *path, const char *name, Error *err)
{
    g_auto(Hdf5Handle) properties = H5Dget_create_plist(dataset);
    for (int i = 0; i < H5Pget_nfilters(properties); i++) {
        char filter_name[64] = "";
        H5Z_filter_t filter = H5Pget_filter2(properties, (unsigned)i, nullptr, nullptr, nullptr, sizeof filter_name - 1,
                                             filter_name, nullptr);
        if (H5Zfilter_avail(filter) <= 0)
            return INPUT_ERROR(
                err,
                "%s: dataset \"%s\" requires the HDF5 filter plug-in %d (%s); save it with gzip, lzf or no compression",
                path, name, filter, filter_name);
    }
    return STATUS_OK;
}

static Status read_values(const Hdf5Group *root, const char *path, const char *name, NumberTable *table, Error *err)
{
    g_auto(Hdf5Handle) dataset = H5Dopen2(root->handle, name, H5P_DEFAULT);
    uint64_t shape[H5S_MAX_RANK];
    size_t axis_count = get_shape(dataset, shape);
    TRY(number_table_allocate(table, path, shape, axis_count, err));
    if (H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, table->values) >= 0)
        return STATUS_OK;
    TRY(check_filters(dataset, path, name, err));
    return INPUT_ERROR(err, "%s: cannot read dataset \"%s\", which is corrupt; save it again", path, name);
}

/* The caller frees the result with g_free. */
static char *format_row_id(const Array *ids, size_t row_index)
{
    if (ids->type == ARRAY_STRING)
        return g_strstrip(g_utf8_make_valid(array_get_string(ids, row_index), -1));
    if (ids->type == ARRAY_U64) /* a double cannot represent every 64-bit integer */
        return g_strdup_printf("%" PRIu64, ((const uint64_t *)ids->data)[row_index]);
    if (ids->type == ARRAY_I64)
        return g_strdup_printf("%" PRId64, ((const int64_t *)ids->data)[row_index]);
    return g_strdup_printf("%.17g", array_get_number(ids, row_index));
}

static Status read_row_ids(const Hdf5Group *root, const char *path, const char *name, NumberTable *table, Error *err)
{
    g_auto(Hdf5Handle) dataset = H5Dopen2(root->handle, name, H5P_DEFAULT);
    uint64_t shape[H5S_MAX_RANK];
    g_autoptr(ArrayMap) arrays = array_map_new();
    if (get_shape(dataset, shape) != 1 || shape[0] != table->row_count || !hdf5_group_read_arrays(root, name, arrays))
        return INPUT_ERROR(err,
                           "%s: dataset \"%s\" is not a vector of %zu ids; provide one string or number for each row "
                           "of the matrix",
                           path, name, table->row_count);
    table->row_ids = g_new0(char *, table->row_count + 1);
    for (size_t i = 0; i < table->row_count; i++)
        table->row_ids[i] = format_row_id(array_map_get_array(arrays, 0), i);
    return STATUS_OK;
}

Status hdf5_matrix_read(const char *path, NumberTable *table, Error *err)
{
    g_autoptr(Hdf5File) file = hdf5_file_open(path);
    if (!file)
        return INPUT_ERROR(
            err, "%s: not a complete HDF5, .npy, .npz or text file; save the matrix with h5py, numpy.save or as CSV",
            path);
    hdf5_lzf_register_filter();
    const Hdf5Group *root = hdf5_file_get_root(file);
    g_auto(GStrv) names = hdf5_group_list_members(root, ".");
    StringList numeric_names = nullptr;
    for (char **name = names; *name; name++)
        if (is_numeric_dataset(root, *name))
            numeric_names = string_list_append(numeric_names, *name);
    const char *values_name, *ids_name;
    TRY(number_table_select_arrays(path, (StringList)names, numeric_names, &values_name, &ids_name, err));
    TRY(read_values(root, path, values_name, table, err));
    return ids_name ? read_row_ids(root, path, ids_name, table, err) : STATUS_OK;
}

/* Converts between arrays and HDF5 datasets. */
#include <stdckdint.h>
#include <string.h>

#include "core/io/hdf5_library.h"

/* A dataset of at most this size is stored in its object header, which saves one write. */
constexpr size_t MAX_COMPACT_BYTES = 4096;

static hid_t get_native_type(ArrayType type)
{
    return (hid_t[]){
        [ARRAY_U8] = H5T_NATIVE_UINT8,  [ARRAY_U32] = H5T_NATIVE_UINT32, [ARRAY_U64] = H5T_NATIVE_UINT64,
        [ARRAY_I64] = H5T_NATIVE_INT64, [ARRAY_F32] = H5T_NATIVE_FLOAT,  [ARRAY_F64] = H5T_NATIVE_DOUBLE,
    }[type];
}

/* Writes the elements of `type` at `data` as a dataset of `byte_count` bytes with the name and shape of `array`. */
static bool write_dataset(hid_t group, const Array *array, hid_t type, const void *data, size_t byte_count)
{
    const Hdf5PropertyLists *lists = hdf5_init_library();
    hsize_t shape[] = {array->row_count, array->column_count};
    g_auto(Hdf5Handle) space = H5Screate_simple(array->column_count ? 2 : 1, shape, nullptr);
    hid_t layout = byte_count && byte_count <= MAX_COMPACT_BYTES ? lists->compact_dataset : lists->contiguous_dataset;
    hid_t dataset = H5Dcreate2(group, array->name, type, space, lists->link_creation, layout, H5P_DEFAULT);
    if (dataset < 0)
        return false;
    bool is_written = !byte_count || H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0;
    return H5Dclose(dataset) >= 0 && is_written;
}

static bool write_variable_length_strings(hid_t group, const Array *array)
{
    g_autofree const char **strings = g_new(const char *, array->row_count);
    for (size_t i = 0; i < array->row_count; i++)
        strings[i] = array_get_string(array, i);
    g_auto(Hdf5Handle) type = hdf5_create_string_type(H5T_VARIABLE);
    constexpr size_t HEAP_REFERENCE_BYTES = 16;
    return write_dataset(group, array, type, strings, array->row_count * HEAP_REFERENCE_BYTES);
}

/* Prefers a fixed-length type, since HDF5 allocates a heap object for each variable-length string. */
static bool write_strings(hid_t group, const Array *array)
{
    constexpr size_t HEAP_OBJECT_OVERHEAD_BYTES = 32;
    constexpr size_t MAX_PADDING_FACTOR = 3;
    constexpr size_t MIN_VARIABLE_LENGTH_BYTES = 1 << 16; /* a smaller padded dataset keeps the usual type */
    size_t stride = 1;
    for (size_t i = 0; i < array->row_count; i++)
        stride = MAX(stride, strlen(array_get_string(array, i)));
    size_t variable_length_bytes = array->byte_count + array->row_count * HEAP_OBJECT_OVERHEAD_BYTES;
    if (array->row_count * stride > MAX(MIN_VARIABLE_LENGTH_BYTES, MAX_PADDING_FACTOR * variable_length_bytes))
        return write_variable_length_strings(group, array);
    g_autofree char *buffer = g_malloc0_n(array->row_count + 1, stride);
    for (size_t i = 0; i < array->row_count; i++)
        stpcpy(buffer + i * stride, array_get_string(array, i));
    g_auto(Hdf5Handle) type = hdf5_create_string_type(stride);
    return write_dataset(group, array, type, buffer, array->row_count * stride);
}

static bool write_array(hid_t group, const Array *array)
{
    if (array->type == ARRAY_STRING)
        return write_strings(group, array);
    return write_dataset(group, array, get_native_type(array->type), array->data, array->byte_count);
}

bool hdf5_group_write_arrays(Hdf5Group *group, const ArrayMap *arrays, const char *excluded_prefix)
{
    for (size_t i = 0; i < array_map_get_count(arrays); i++) {
        const Array *array = array_map_get_array(arrays, i);
        if (excluded_prefix && g_str_has_prefix(array->name, excluded_prefix))
            continue;
        if (!hdf5_group_record_write(group, write_array(group->handle, array)))
            return false;
    }
    return true;
}

/* Returns the ArrayType for the numeric `stored_type`. For any other type, the read fails. */
static ArrayType select_array_type(hid_t stored_type)
{
    size_t size = H5Tget_size(stored_type);
    if (H5Tget_class(stored_type) == H5T_FLOAT)
        return size <= sizeof(float) ? ARRAY_F32 : ARRAY_F64;
    if (H5Tget_sign(stored_type) != H5T_SGN_NONE)
        return ARRAY_I64;
    return size == sizeof(uint8_t) ? ARRAY_U8 : size <= sizeof(uint32_t) ? ARRAY_U32 : ARRAY_U64;
}

/* A corrupt or chunked dataset can declare any shape, and a failed allocation in an ArrayMap aborts. */
static bool can_allocate_array(const hsize_t shape[2], size_t element_size)
{
    constexpr size_t MIN_PROBED_BYTES = 64 << 20;
    size_t byte_count;
    if (ckd_mul(&byte_count, shape[0], MAX(shape[1], 1)) || ckd_mul(&byte_count, byte_count, element_size))
        return false;
    if (byte_count < MIN_PROBED_BYTES)
        return true;
    g_autofree void *probe = g_try_malloc(byte_count);
    return probe;
}

static bool read_strings(hid_t dataset, hid_t stored_type, const char *name, size_t row_count, ArrayMap *arrays)
{
    g_auto(Hdf5Strings) strings = {};
    if (!hdf5_strings_read(&strings, dataset, stored_type, row_count))
        return false;
    array_map_put_strings(arrays, name, strings.values, row_count);
    return true;
}

static bool read_dataset(hid_t dataset, const char *name, ArrayMap *arrays)
{
    g_auto(Hdf5Handle) space = H5Dget_space(dataset), stored_type = H5Dget_type(dataset);
    hsize_t shape[2] = {1, 0};
    int axis_count = H5Sget_simple_extent_ndims(space);
    if (axis_count < 0 || axis_count > 2 || H5Sget_simple_extent_dims(space, shape, nullptr) < 0)
        return false;
    if (H5Sget_simple_extent_npoints(space) == 0) /* a null dataspace or a matrix without columns has no values */
        shape[0] = 0;
    if (H5Tget_class(stored_type) == H5T_STRING)
        return axis_count < 2 && read_strings(dataset, stored_type, name, shape[0], arrays);

    ArrayType type = select_array_type(stored_type);
    if (!can_allocate_array(shape, H5Tget_size(get_native_type(type))))
        return false;
    void *data = array_map_allocate_array(arrays, name, type, shape[0], shape[1]);
    return H5Dread(dataset, get_native_type(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0;
}

bool hdf5_dataset_is_plain_array(hid_t dataset)
{
    g_auto(Hdf5Handle) space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    int axis_count = H5Sget_simple_extent_ndims(space);
    if (H5Tget_class(type) == H5T_STRING)
        return axis_count == 1;
    return (axis_count == 1 || axis_count == 2) && H5Tequal(type, get_native_type(select_array_type(type))) > 0;
}

typedef struct GroupTraversal {
    const char *group_path;
    ArrayMap *arrays;
    bool skips_other_objects;
} GroupTraversal;

/* Returns whether `member` is a dangling link, or a dataset that no Array can represent. */
static bool has_no_array_form(hid_t member, const H5L_info_t *link)
{
    if (member < 0 || H5Iget_type(member) != H5I_DATASET)
        return member < 0 && link->type == H5L_TYPE_SOFT;
    g_auto(Hdf5Handle) space = H5Dget_space(member), type = H5Dget_type(member);
    return H5Sget_simple_extent_ndims(space) > 2 || H5Tget_class(type) == H5T_COMPOUND ||
           H5Tget_class(type) == H5T_VLEN;
}

static herr_t read_member(hid_t group, const char *member_path, const H5L_info_t *link, void *context)
{
    const GroupTraversal *traversal = context;
    g_auto(Hdf5Handle) member = H5Oopen(group, member_path, H5P_DEFAULT);
    if (traversal->skips_other_objects && has_no_array_form(member, link))
        return 0;
    if (member < 0)
        return -1;
    if (H5Iget_type(member) != H5I_DATASET)
        return 0;
    g_autofree char *name = strcmp(traversal->group_path, ".") == 0
                                ? g_strdup(member_path)
                                : g_strconcat(traversal->group_path, "/", member_path, nullptr);
    return read_dataset(member, name, traversal->arrays) ? 0 : -1;
}

static bool read_arrays(const Hdf5Group *group, const char *path, bool skips_other_objects, ArrayMap *arrays)
{
    g_auto(Hdf5Handle) object = H5Oopen(group->handle, path, H5P_DEFAULT);
    if (object < 0)
        return strcmp(path, ".") != 0 && !hdf5_group_has_member(group, path);
    if (H5Iget_type(object) == H5I_DATASET)
        return read_dataset(object, path, arrays);
    return H5Lvisit(object, H5_INDEX_CRT_ORDER, H5_ITER_INC, read_member,
                    &(GroupTraversal){path, arrays, skips_other_objects}) >= 0;
}

bool hdf5_group_read_arrays(const Hdf5Group *group, const char *path, ArrayMap *arrays)
{
    return read_arrays(group, path, false, arrays);
}

bool hdf5_group_read_table(const Hdf5Group *group, const char *path, ArrayMap *arrays)
{
    return read_arrays(group, path, true, arrays);
}

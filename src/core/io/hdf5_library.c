#include "core/io/hdf5_library.h"

#include <errno.h>

static int last_errno;

/* Replaces HDF5's default error handler, which prints a stack trace. */
static herr_t save_errno(hid_t, void *)
{
    last_errno = errno;
    return 0;
}

int hdf5_get_last_errno()
{
    return last_errno;
}

const char *hdf5_get_library_version()
{
    return G_STRINGIFY(H5_VERS_MAJOR) "." G_STRINGIFY(H5_VERS_MINOR) "." G_STRINGIFY(H5_VERS_RELEASE);
}

void hdf5_handle_release(Hdf5Handle handle)
{
    if (handle >= 0)
        H5Idec_ref(handle);
}

bool hdf5_group_record_write(Hdf5Group *group, bool has_succeeded)
{
    *group->has_write_failed |= !has_succeeded;
    return has_succeeded;
}

/* Returns a new creation property list of `list_class` for objects without timestamps. */
static hid_t create_untimed_list(hid_t list_class)
{
    hid_t list = H5Pcreate(list_class);
    H5Pset_obj_track_times(list, false);
    return list;
}

const Hdf5PropertyLists *hdf5_init_library()
{
    static Hdf5PropertyLists lists;
    if (lists.file_access)
        return &lists;
    H5dont_atexit(); /* the exit handler would write to a file whose disk is full */
    H5Eset_auto2(H5E_DEFAULT, save_errno, nullptr);

    lists.file_access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(lists.file_access, false, true);
    H5Pset_libver_bounds(lists.file_access, H5F_LIBVER_V18, H5F_LIBVER_LATEST); /* users' objects may be newer */
    H5Pset_sieve_buf_size(lists.file_access, 0); /* a write fails immediately, not when its dataset is closed */
    H5Pset_meta_block_size(lists.file_access, 1 << 16);

    lists.file_creation = create_untimed_list(H5P_FILE_CREATE);
    H5Pset_link_creation_order(lists.file_creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);

    lists.link_creation = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(lists.link_creation, true);
    H5Pset_char_encoding(lists.link_creation, H5T_CSET_UTF8);

    lists.contiguous_dataset = create_untimed_list(H5P_DATASET_CREATE);
    lists.compact_dataset = create_untimed_list(H5P_DATASET_CREATE);
    H5Pset_layout(lists.compact_dataset, H5D_COMPACT);
    lists.unordered_group = create_untimed_list(H5P_GROUP_CREATE);
    return &lists;
}

Hdf5Handle hdf5_create_string_type(size_t size)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    H5Tset_cset(type, H5T_CSET_UTF8);
    H5Tset_strpad(type, size == H5T_VARIABLE ? H5T_STR_NULLTERM : H5T_STR_NULLPAD);
    return type;
}

static bool read_object(hid_t object, hid_t memory_type, void *buffer)
{
    if (H5Iget_type(object) == H5I_ATTR)
        return H5Aread(object, memory_type, buffer) >= 0;
    return H5Dread(object, memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer) >= 0;
}

/* h5py writes a Python str with this type. */
static bool read_variable_length_strings(Hdf5Strings *strings, hid_t object, hid_t memory_type)
{
    char **buffers = strings->variable_length_buffers = g_try_new0(char *, strings->string_count + 1);
    if (!buffers || !read_object(object, memory_type, buffers))
        return false;
    for (size_t i = 0; i < strings->string_count; i++)
        strings->values[i] = buffers[i] ? buffers[i] : "";
    return true;
}

static bool read_fixed_length_strings(Hdf5Strings *strings, hid_t object, hid_t memory_type)
{
    size_t stride = H5Tget_size(memory_type) + 1;
    H5Tset_size(memory_type, stride);
    H5Tset_strpad(memory_type, H5T_STR_NULLTERM);
    char *buffer = strings->fixed_length_buffer = g_try_malloc0_n(strings->string_count + 1, stride);
    if (!buffer || !read_object(object, memory_type, buffer))
        return false;
    for (size_t i = 0; i < strings->string_count; i++)
        strings->values[i] = buffer + i * stride;
    return true;
}

bool hdf5_strings_read(Hdf5Strings *strings, hid_t object, hid_t stored_type, size_t string_count)
{
    *strings = (Hdf5Strings){.values = g_try_new(const char *, MAX(string_count, 1)), .string_count = string_count};
    if (!strings->values)
        return false;
    /* The memory type keeps the stored character set, since HDF5 does not convert between ASCII and UTF-8. */
    g_auto(Hdf5Handle) memory_type = H5Tcopy(stored_type);
    return H5Tis_variable_str(stored_type) > 0 ? read_variable_length_strings(strings, object, memory_type)
                                               : read_fixed_length_strings(strings, object, memory_type);
}

void hdf5_strings_clear(Hdf5Strings *strings)
{
    for (size_t i = 0; strings->variable_length_buffers && i < strings->string_count; i++)
        H5free_memory(strings->variable_length_buffers[i]);
    g_free(strings->variable_length_buffers);
    g_free(strings->fixed_length_buffer);
    g_free(strings->values);
}

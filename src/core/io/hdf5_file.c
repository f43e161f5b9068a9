/* HDF5 files and groups. Datasets are in hdf5_arrays.c, and attributes in hdf5_attributes.c. */
#include "core/io/hdf5_file.h"

#include "core/io/hdf5_library.h"

struct Hdf5File {
    Hdf5Group root; /* its handle is negative after hdf5_file_close */
    bool is_writable;
};

size_t hdf5_count_open_files()
{
    hdf5_init_library();
    ssize_t file_count = H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE);
    return (size_t)MAX(file_count, 0);
}

bool hdf5_has_signature(const char *path)
{
    hdf5_init_library();
    return H5Fis_hdf5(path) > 0;
}

/* Takes ownership of `handle`. Returns nullptr if it is negative. */
static Hdf5File *wrap_file(hid_t handle, bool is_writable)
{
    if (handle < 0)
        return nullptr;
    Hdf5File *file = g_new(Hdf5File, 1);
    *file = (Hdf5File){.root = {handle, g_rc_box_new0(bool)}, .is_writable = is_writable};
    return file;
}

Hdf5File *hdf5_file_open(const char *path)
{
    const Hdf5PropertyLists *lists = hdf5_init_library();
    return wrap_file(H5Fopen(path, H5F_ACC_RDONLY, lists->file_access), false);
}

Hdf5File *hdf5_file_open_for_update(const char *path)
{
    const Hdf5PropertyLists *lists = hdf5_init_library();
    return wrap_file(H5Fopen(path, H5F_ACC_RDWR, lists->file_access), true);
}

uint64_t hdf5_file_get_unused_byte_count(const Hdf5File *file)
{
    hssize_t byte_count = H5Fget_freespace(file->root.handle);
    return (uint64_t)MAX(byte_count, 0);
}

Hdf5File *hdf5_file_create(const char *path)
{
    const Hdf5PropertyLists *lists = hdf5_init_library();
    return wrap_file(H5Fcreate(path, H5F_ACC_TRUNC, lists->file_creation, lists->file_access), true);
}

Hdf5Group *hdf5_file_get_root(Hdf5File *file)
{
    return &file->root;
}

bool hdf5_file_flush(Hdf5File *file)
{
    Hdf5Group *root = &file->root;
    return !*root->has_write_failed && hdf5_group_record_write(root, H5Fflush(root->handle, H5F_SCOPE_LOCAL) >= 0);
}

bool hdf5_file_close(Hdf5File *file)
{
    Hdf5Group *root = &file->root;
    if (root->handle < 0)
        return !*root->has_write_failed;
    if (file->is_writable && !hdf5_file_flush(file))
        return false;
    bool is_closed = H5Fclose(root->handle) >= 0;
    root->handle = H5I_INVALID_HID;
    return hdf5_group_record_write(root, is_closed);
}

void hdf5_file_free(Hdf5File *file)
{
    if (!file)
        return;
    (void)hdf5_file_close(file);
    g_rc_box_release(file->root.has_write_failed);
    g_free(file);
}

/* Takes ownership of `handle`, a group in the file of `parent`. Returns nullptr if it is negative. */
static Hdf5Group *wrap_group(hid_t handle, Hdf5Group *parent)
{
    if (handle < 0)
        return nullptr;
    Hdf5Group *group = g_new(Hdf5Group, 1);
    *group = (Hdf5Group){handle, g_rc_box_acquire(parent->has_write_failed)};
    return group;
}

Hdf5Group *hdf5_group_open(Hdf5Group *parent, const char *path)
{
    return wrap_group(H5Gopen2(parent->handle, path, H5P_DEFAULT), parent);
}

Hdf5Group *hdf5_group_create(Hdf5Group *parent, const char *name)
{
    hid_t handle = H5Gcreate2(parent->handle, name, H5P_DEFAULT, hdf5_init_library()->unordered_group, H5P_DEFAULT);
    hdf5_group_record_write(parent, handle >= 0);
    return wrap_group(handle, parent);
}

void hdf5_group_free(Hdf5Group *group)
{
    if (!group)
        return;
    if (!*group->has_write_failed)
        hdf5_handle_release(group->handle);
    g_rc_box_release(group->has_write_failed);
    g_free(group);
}

bool hdf5_group_has_member(const Hdf5Group *group, const char *path)
{
    return H5Lexists(group->handle, path, H5P_DEFAULT) > 0; /* negative if an intermediate group is missing */
}

static herr_t add_member_name(hid_t, const char *name, const H5L_info_t *, void *names)
{
    g_strv_builder_add(names, name);
    return 0;
}

char **hdf5_group_list_members(const Hdf5Group *group, const char *path)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    H5Literate_by_name(group->handle, path, H5_INDEX_NAME, H5_ITER_INC, nullptr, add_member_name, names, H5P_DEFAULT);
    return g_strv_builder_end(names);
}

bool hdf5_group_remove_member(Hdf5Group *group, const char *path)
{
    return !hdf5_group_has_member(group, path) ||
           hdf5_group_record_write(group, H5Ldelete(group->handle, path, H5P_DEFAULT) >= 0);
}

bool hdf5_group_create_external_link(Hdf5Group *group, const char *name, const char *file_path, const char *target_path)
{
    herr_t result = H5Lcreate_external(file_path, target_path, group->handle, name, H5P_DEFAULT, H5P_DEFAULT);
    return hdf5_group_record_write(group, result >= 0);
}

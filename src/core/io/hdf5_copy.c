#include "core/io/hdf5_copy.h"

#include <string.h>

#include "core/io/hdf5_library.h"

/* A reference is an address in its own file, and a committed type is an object in it. */
static bool is_type_copyable(hid_t type)
{
    return type >= 0 && H5Tdetect_class(type, H5T_REFERENCE) == 0 && H5Tcommitted(type) == 0;
}

static herr_t check_attribute(hid_t object, const char *name, const H5A_info_t *, void *)
{
    g_auto(Hdf5Handle) attribute = H5Aopen(object, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    return is_type_copyable(type) ? 0 : -1;
}

static bool has_copyable_attributes(hid_t object)
{
    return H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, check_attribute, nullptr) >= 0;
}

bool hdf5_group_has_copyable_attributes(const Hdf5Group *group)
{
    return has_copyable_attributes(group->handle);
}

static bool is_dataset_copyable(hid_t dataset)
{
    g_auto(Hdf5Handle) type = H5Dget_type(dataset), properties = H5Dget_create_plist(dataset);
    return is_type_copyable(type) && H5Pget_nfilters(properties) == 0;
}

/* Returns the value of the soft or external link `path`, or nullptr. The caller frees it with g_free. */
static char *read_link_value(hid_t group, const char *path, const H5L_info_t *link)
{
    g_autofree char *value = g_malloc0(link->u.val_size + 1);
    return H5Lget_val(group, path, value, link->u.val_size, H5P_DEFAULT) >= 0 ? g_steal_pointer(&value) : nullptr;
}

static bool is_external_link_to(hid_t group, const char *path, const H5L_info_t *link, const char *target_path)
{
    g_autofree char *value = link->type == H5L_TYPE_EXTERNAL ? read_link_value(group, path, link) : nullptr;
    const char *object_path;
    return value && H5Lunpack_elink_val(value, link->u.val_size, nullptr, nullptr, &object_path) >= 0 &&
           strcmp(object_path, target_path) == 0;
}

/* Checks one link for hdf5_group_is_member_plain or, if `link_target_path` is nullptr, for _is_member_copyable. */
static herr_t check_link(hid_t group, const char *path, const H5L_info_t *link, void *link_target_path)
{
    if (link->type != H5L_TYPE_HARD)
        return !link_target_path || is_external_link_to(group, path, link, link_target_path) ? 0 : -1;
    g_auto(Hdf5Handle) object = H5Oopen(group, path, H5P_DEFAULT);
    H5O_info_t info;
#if H5_VERSION_GE(1, 12, 0)
    herr_t result = H5Oget_info3(object, &info, H5O_INFO_BASIC | H5O_INFO_NUM_ATTRS);
#else
    herr_t result = H5Oget_info2(object, &info, H5O_INFO_BASIC | H5O_INFO_NUM_ATTRS);
#endif
    if (result < 0 || info.rc != 1)
        return -1;
    bool is_dataset = info.type == H5O_TYPE_DATASET;
    if (link_target_path)
        return !info.num_attrs && (is_dataset ? hdf5_dataset_is_plain_array(object) : info.type == H5O_TYPE_GROUP) ? 0
                                                                                                                   : -1;
    return has_copyable_attributes(object) && (!is_dataset || is_dataset_copyable(object)) ? 0 : -1;
}

/* Calls `visit` for the link `name` of `group`, and for each link under it with the path from there. */
static bool visit_member(hid_t group, const char *name, H5L_iterate_t visit, void *context)
{
    H5L_info_t link;
    if (H5Lget_info(group, name, &link, H5P_DEFAULT) < 0 || visit(group, name, &link, context) < 0)
        return false;
    g_auto(Hdf5Handle) member = link.type == H5L_TYPE_HARD ? H5Gopen2(group, name, H5P_DEFAULT) : H5I_INVALID_HID;
    return member < 0 || H5Lvisit(member, H5_INDEX_NAME, H5_ITER_NATIVE, visit, context) >= 0;
}

bool hdf5_group_is_member_copyable(const Hdf5Group *group, const char *name)
{
    return visit_member(group->handle, name, check_link, nullptr);
}

bool hdf5_group_is_member_plain(const Hdf5Group *group, const char *name, const char *link_target_path)
{
    return visit_member(group->handle, name, check_link, (void *)link_target_path);
}

static herr_t skip_attribute(hid_t, const char *, const H5A_info_t *, void *)
{
    return 0;
}

static herr_t decode_attributes(hid_t group, const char *path, const H5L_info_t *link, void *)
{
    if (link->type != H5L_TYPE_HARD)
        return 0;
    return H5Aiterate_by_name(group, path, H5_INDEX_NAME, H5_ITER_INC, nullptr, skip_attribute, nullptr, H5P_DEFAULT);
}

bool hdf5_group_has_decodable_attributes(const Hdf5Group *group, const char *name)
{
    return visit_member(group->handle, name, decode_attributes, nullptr);
}

/* `paths` is a GPtrArray. */
static herr_t add_foreign_object(hid_t group, const char *path, const H5L_info_t *link, void *paths)
{
    if (link->cset == H5T_CSET_UTF8)
        return 0;
    g_auto(Hdf5Handle) subgroup = link->type == H5L_TYPE_HARD ? H5Gopen2(group, path, H5P_DEFAULT) : H5I_INVALID_HID;
    if (subgroup < 0) /* the library gives the parent groups that it creates the default character set */
        g_ptr_array_add(paths, g_strdup(path));
    return 0;
}

char **hdf5_group_list_foreign_objects(const Hdf5Group *group, const char *name)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    H5Lvisit_by_name(group->handle, name, H5_INDEX_NAME, H5_ITER_INC, add_foreign_object, paths, H5P_DEFAULT);
    g_autoptr(GStrvBuilder) full_paths = g_strv_builder_new();
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *path = g_strconcat(name, "/", paths->pdata[i], nullptr);
        g_strv_builder_add(full_paths, path);
    }
    return g_strv_builder_end(full_paths);
}

static herr_t copy_link(hid_t destination, hid_t source, const char *name)
{
    H5L_info_t link;
    if (H5Lget_info(source, name, &link, H5P_DEFAULT) < 0)
        return -1;
    hid_t properties = hdf5_init_library()->link_creation;
    if (link.type == H5L_TYPE_HARD)
        return H5Ocopy(source, name, destination, name, H5P_DEFAULT, properties);
    g_autofree char *value = read_link_value(source, name, &link);
    if (value && link.type == H5L_TYPE_SOFT)
        return H5Lcreate_soft(value, destination, name, properties, H5P_DEFAULT);
    return value ? H5Lcreate_ud(destination, name, link.type, value, link.u.val_size, properties, H5P_DEFAULT) : -1;
}

bool hdf5_group_copy_member(Hdf5Group *destination, const Hdf5Group *source, const char *name)
{
    return hdf5_group_record_write(destination, copy_link(destination->handle, source->handle, name) >= 0);
}

static herr_t copy_attribute(hid_t source, const char *name, const H5A_info_t *, void *destination)
{
    g_auto(Hdf5Handle) attribute = H5Aopen(source, name, H5P_DEFAULT), stored_type = H5Aget_type(attribute);
    g_auto(Hdf5Handle) type = H5Tcopy(stored_type), space = H5Aget_space(attribute);
    g_auto(Hdf5Handle) properties = H5Aget_create_plist(attribute);
    hssize_t element_count = H5Sget_simple_extent_npoints(space);
    g_autofree void *values =
        element_count < 0 ? nullptr : g_try_malloc0_n((size_t)element_count + 1, H5Tget_size(type));
    if (!values || H5Aread(attribute, type, values) < 0)
        return -1;
    g_auto(Hdf5Handle) copy = H5Acreate2(*(hid_t *)destination, name, type, space, properties, H5P_DEFAULT);
    herr_t result = H5Awrite(copy, type, values);
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, values);
    return result;
}

/* `destination` points to the group that corresponds to `source`. */
static herr_t copy_object_attributes(hid_t source, const char *path, const H5L_info_t *link, void *destination)
{
    if (link && link->type != H5L_TYPE_HARD)
        return 0;
    g_auto(Hdf5Handle) object = H5Oopen(source, path, H5P_DEFAULT);
    g_auto(Hdf5Handle) copy = H5Oopen(*(hid_t *)destination, path, H5P_DEFAULT);
    return object < 0 || copy < 0 ? 0 : H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, copy_attribute, &copy);
}

bool hdf5_group_copy_attributes(Hdf5Group *destination, const Hdf5Group *source, const char *path, bool is_recursive)
{
    bool is_copied = copy_object_attributes(source->handle, path, nullptr, &destination->handle) >= 0;
    g_auto(Hdf5Handle) group = H5Gopen2(source->handle, path, H5P_DEFAULT);
    g_auto(Hdf5Handle) group_copy = H5Gopen2(destination->handle, path, H5P_DEFAULT);
    if (is_copied && is_recursive && group >= 0 && group_copy >= 0)
        is_copied = H5Lvisit(group, H5_INDEX_NAME, H5_ITER_NATIVE, copy_object_attributes, &group_copy) >= 0;
    return hdf5_group_record_write(destination, is_copied);
}

bool hdf5_group_rename_member(Hdf5Group *group, const char *name, const char *new_name)
{
    herr_t result =
        H5Lmove(group->handle, name, group->handle, new_name, hdf5_init_library()->link_creation, H5P_DEFAULT);
    return hdf5_group_record_write(group, result >= 0);
}

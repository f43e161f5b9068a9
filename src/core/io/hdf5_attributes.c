/* Converts between the fields of a Row and scalar HDF5 attributes. */
#include "core/io/hdf5_library.h"

static Hdf5Handle create_value_type(ValueType type)
{
    if (type == VALUE_STRING)
        return hdf5_create_string_type(H5T_VARIABLE);
    return H5Tcopy(type == VALUE_DOUBLE ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
}

bool hdf5_group_write_attributes(Hdf5Group *group, const Row *attributes)
{
    g_auto(Hdf5Handle) space = H5Screate(H5S_SCALAR);
    for (size_t i = 0; i < attributes->field_count; i++) {
        const Field *field = &attributes->fields[i];
        const void *data = &field->value.integer; /* the address of every member of the union */
        g_auto(Hdf5Handle) type = create_value_type(field->value.type);
        g_auto(Hdf5Handle) attribute = H5Acreate2(group->handle, field->name, type, space, H5P_DEFAULT, H5P_DEFAULT);
        if (!hdf5_group_record_write(group, attribute >= 0 && H5Awrite(attribute, type, data) >= 0))
            return false;
    }
    return true;
}

/* Adds the attribute `name` of `group` to `row` if it is a single number or string. */
static herr_t read_attribute(hid_t group, const char *name, const H5A_info_t *, void *row)
{
    g_auto(Hdf5Handle) attribute = H5Aopen(group, name, H5P_DEFAULT);
    g_auto(Hdf5Handle) stored_type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) != 1)
        return 0;
    H5T_class_t type_class = H5Tget_class(stored_type);
    if (type_class == H5T_STRING) {
        g_auto(Hdf5Strings) strings = {};
        if (hdf5_strings_read(&strings, attribute, stored_type, 1))
            row_set_string(row, name, strings.values[0]);
    } else if (type_class == H5T_FLOAT) {
        double real;
        if (H5Aread(attribute, H5T_NATIVE_DOUBLE, &real) >= 0)
            row_set_double(row, name, real);
    } else {
        int64_t integer;
        if (H5Aread(attribute, H5T_NATIVE_INT64, &integer) >= 0)
            row_set_integer(row, name, integer);
    }
    return 0;
}

bool hdf5_group_has_attribute(const Hdf5Group *group, const char *name)
{
    return H5Aexists(group->handle, name) > 0;
}

bool hdf5_group_remove_attribute(Hdf5Group *group, const char *name)
{
    return !hdf5_group_has_attribute(group, name) ||
           hdf5_group_record_write(group, H5Adelete(group->handle, name) >= 0);
}

void hdf5_group_read_attribute(const Hdf5Group *group, const char *name, Row *row)
{
    read_attribute(group->handle, name, nullptr, row);
}

Row *hdf5_group_read_attributes(const Hdf5Group *group)
{
    Row *row = row_new();
    H5Aiterate2(group->handle, H5_INDEX_NAME, H5_ITER_INC, nullptr, read_attribute, row);
    return row;
}

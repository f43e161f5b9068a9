#include "results/store/user_data.h"

#include <string.h>

#include "core/io/hdf5_copy.h"
#include "core/schema/hdf5_paths.h"
#include "core/schema/sweep_record.h"
#include "results/store/store_file.h"

static bool is_table_group(const char *name)
{
    return string_list_contains(SWEEP_RECORD_GROUPS, name) ||
           string_list_contains(STRING_LIST(PATH_JOBS, PATH_FAILURES, PATH_TESTS, PATH_SUMMARY, PATH_WEIGHT_FILES),
                                name);
}

static bool is_item_group(const char *name)
{
    return string_list_contains(STRING_LIST(PATH_RUNS, PATH_SHARED), name);
}

/* Release 0.1.0 did not use these names, and is recognised by an attribute that it did not write. */
static bool is_reserved_user_name(const Hdf5Group *root, const char *name)
{
    return string_list_contains(STRING_LIST(PATH_ANALYSES, PATH_WEIGHT_FILES), name) &&
           !hdf5_group_has_attribute(root, "threshold_rule") &&
           !hdf5_group_has_attribute(root, WEIGHT_DIRECTORY_ATTRIBUTE);
}

/* Returns why the member `name` can neither stay nor be replaced by a table, or nullptr. */
static const char *find_rename_reason(const Hdf5Group *root, const char *name)
{
    if (is_reserved_user_name(root, name))
        return "this release uses that name";
    if (is_table_group(name) && !hdf5_group_has_decodable_attributes(root, name))
        return "this version of HDF5 cannot copy your attributes to the new table";
    return nullptr;
}

bool user_data_rename_conflicting_members(Hdf5Group *root, const char *path)
{
    g_auto(GStrv) names = hdf5_group_list_members(root, ".");
    for (char **name = names; *name; name++) {
        const char *reason = find_rename_reason(root, *name);
        if (!reason)
            continue;
        const char *new_name = string_intern_printf("%s_user", *name);
        for (int number = 2; hdf5_group_has_member(root, new_name); number++)
            new_name = string_intern_printf("%s_user%d", *name, number);
        if (!hdf5_group_rename_member(root, *name, new_name))
            return false;
        log_notice("%s: the previous /%s is kept as /%s, since %s.", path, *name, new_name, reason);
    }
    return true;
}

char **user_data_list_tables(const Hdf5Group *root)
{
    g_autoptr(GStrvBuilder) table_names = g_strv_builder_new();
    g_auto(GStrv) names = hdf5_group_list_members(root, ".");
    for (char **name = names; *name; name++)
        if (is_table_group(*name) && !find_rename_reason(root, *name))
            g_strv_builder_add(table_names, *name);
    return g_strv_builder_end(table_names);
}

bool user_data_move_out_of_tables(Hdf5Group *root, const ArrayMap *tables, const char *path)
{
    g_auto(GStrv) names = user_data_list_tables(root);
    for (char **name = names; *name; name++) {
        g_auto(GStrv) objects = hdf5_group_list_foreign_objects(root, *name);
        for (char **object = objects; *object; object++) {
            if (array_map_find_array(tables, "%s", *object))
                continue;
            const char *new_path = string_intern_printf("%s_user%s", *name, *object + strlen(*name));
            for (int number = 2; hdf5_group_has_member(root, new_path); number++)
                new_path = string_intern_printf("%s_user%d%s", *name, number, *object + strlen(*name));
            if (!hdf5_group_rename_member(root, *object, new_path))
                return false;
            log_notice("%s: your /%s is kept as /%s, since the table is written again.", path, *object, new_path);
        }
    }
    return true;
}

static bool has_user_objects(const Hdf5Group *root, const char *table_name)
{
    g_auto(GStrv) objects = hdf5_group_list_foreign_objects(root, table_name);
    return *objects != nullptr;
}

bool user_data_is_copyable(const Hdf5Group *root)
{
    g_auto(GStrv) names = hdf5_group_list_members(root, ".");
    for (char **name = names; *name; name++)
        if (find_rename_reason(root, *name) ||
            !(is_item_group(*name)    ? hdf5_group_is_member_plain(root, *name, WEIGHT_FILE_GROUP)
              : is_table_group(*name) ? !has_user_objects(root, *name)
                                      : hdf5_group_is_member_copyable(root, *name)))
            return false;
    return hdf5_group_has_copyable_attributes(root);
}

bool user_data_copy_to_new_file(Hdf5Group *destination, const Hdf5Group *source)
{
    g_auto(GStrv) names = hdf5_group_list_members(source, ".");
    for (char **name = names; *name; name++)
        if (!is_table_group(*name) && !is_item_group(*name) && !hdf5_group_copy_member(destination, source, *name))
            return false;
    return hdf5_group_copy_attributes(destination, source, ".", false);
}

bool user_data_copy_table_attributes(Hdf5Group *destination, const Hdf5Group *source)
{
    g_auto(GStrv) names = user_data_list_tables(source);
    for (char **name = names; *name; name++)
        if (!hdf5_group_copy_attributes(destination, source, *name, true))
            return false;
    return true;
}

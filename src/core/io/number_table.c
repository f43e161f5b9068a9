#include "core/io/number_table.h"

void number_table_clear(NumberTable *table)
{
    g_free(table->values);
    g_strfreev(table->row_ids);
}

Status number_table_allocate(NumberTable *table, const char *path, const uint64_t *shape, size_t axis_count, Error *err)
{
    /* Doubles, since the product of the extents in a file can overflow any integer type. */
    double row_count = axis_count ? (double)shape[0] : 0, column_count = 1;
    for (size_t i = 1; i < axis_count; i++)
        column_count *= (double)shape[i];
    if (row_count * column_count == 0)
        return INPUT_ERROR(err, "%s: the array is empty or a scalar; save a matrix with one row for each pair", path);
    if (column_count > NUMBER_TABLE_MAX_COLUMN_COUNT || row_count * column_count > (double)NUMBER_TABLE_MAX_VALUE_COUNT)
        return INPUT_ERROR(err,
                           "%s: %.15g rows of %.15g columns exceed the limit of %zu columns and %zu values; save a "
                           "smaller matrix",
                           path, row_count, column_count, NUMBER_TABLE_MAX_COLUMN_COUNT, NUMBER_TABLE_MAX_VALUE_COUNT);
    table->row_count = (size_t)row_count;
    table->column_count = (size_t)column_count;
    table->values = g_try_new(float, table->row_count * table->column_count);
    if (!table->values)
        return RUNTIME_ERROR(err, "%s: %zu rows of %zu columns do not fit in memory; save fewer columns", path,
                             table->row_count, table->column_count);
    return STATUS_OK;
}

bool number_table_is_id_name(const char *name)
{
    return g_regex_match_simple("^(pair[_ .]?)?ids?$", name, G_REGEX_CASELESS, 0);
}

Status number_table_select_arrays(const char *path, StringList names, StringList numeric_names,
                                  const char **values_name, const char **ids_name, Error *err)
{
    const char *features_name = nullptr;
    size_t candidate_count = 0;
    *ids_name = *values_name = nullptr;
    for (StringList name = names; *name; name++) {
        if (number_table_is_id_name(*name)) {
            *ids_name = *name;
        } else if (string_list_contains(numeric_names, *name)) {
            *values_name = *name;
            candidate_count++;
            if (g_ascii_strcasecmp(*name, "features") == 0)
                features_name = *name;
        }
    }
    const char *name_list = string_list_join(names, ", ");
    if (features_name)
        *values_name = features_name;
    else if (candidate_count != 1)
        return INPUT_ERROR(err,
                           "%s: cannot determine which dataset is the matrix (the file contains: %s); name it "
                           "\"features\"",
                           path, *name_list ? name_list : "nothing");
    if (!*ids_name && string_list_get_count(names) > 1)
        log_notice("%s has no dataset \"id\" (it contains: %s), so its rows are assumed to be in corpus order.", path,
                   name_list);
    return STATUS_OK;
}

#include "core/base/row.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/base/string_util.h"

Row *row_new()
{
    return g_new0(Row, 1);
}

Row *row_copy(const Row *row)
{
    Row *copy = row_new();
    *copy = (Row){g_memdup2(row->fields, row->field_count * sizeof(Field)), row->field_count, row->field_count};
    return copy;
}

void row_free(Row *row)
{
    if (row)
        g_free(row->fields);
    g_free(row);
}

const Value *row_find_value(const Row *row, const char *name)
{
    for (size_t i = 0; row && i < row->field_count; i++)
        if (row->fields[i].name[0] == name[0] && strcmp(row->fields[i].name, name) == 0)
            return &row->fields[i].value;
    return nullptr;
}

void row_append_field(Row *row, Field field)
{
    if (row->field_count == row->capacity) {
        row->capacity += row->capacity / 2 + 8;
        row->fields = g_renew(Field, row->fields, row->capacity);
    }
    row->fields[row->field_count++] = field;
}

void row_set_value(Row *row, const char *name, Value value)
{
    Value *existing = (Value *)row_find_value(row, name);
    if (existing)
        *existing = value;
    else
        row_append_field(row, (Field){string_intern(name), value});
}

void row_set_fields(Row *row, const Row *source)
{
    for (size_t i = 0; i < source->field_count; i++)
        row_set_value(row, source->fields[i].name, source->fields[i].value);
}

void row_set_integer(Row *row, const char *name, int64_t integer)
{
    row_set_value(row, name, value_from_integer(integer));
}

void row_set_double(Row *row, const char *name, double real)
{
    row_set_value(row, name, value_from_double(real));
}

void row_set_string(Row *row, const char *name, const char *string)
{
    row_set_value(row, name, value_from_string(string));
}

Value row_get_value(const Row *row, const char *name)
{
    const Value *value = row_find_value(row, name);
    if (!value)
        g_error("required field \"%s\" is absent", name);
    return *value;
}

static Value require_field_type(Value value, const char *name, bool has_expected_type)
{
    if (!has_expected_type)
        g_error("field \"%s\" has the unexpected type %d", name, value.type);
    return value;
}

int64_t row_get_integer(const Row *row, const char *name)
{
    Value value = row_get_value(row, name);
    return require_field_type(value, name, value.type == VALUE_INTEGER).integer;
}

double row_get_double(const Row *row, const char *name)
{
    Value value = row_get_value(row, name);
    return value_to_double(require_field_type(value, name, value.type != VALUE_STRING));
}

const char *row_get_string(const Row *row, const char *name)
{
    Value value = row_get_value(row, name);
    return require_field_type(value, name, value.type == VALUE_STRING).string;
}

int64_t row_find_integer(const Row *row, const char *name, int64_t default_value)
{
    const Value *value = row_find_value(row, name);
    return value && value->type == VALUE_INTEGER ? value->integer : default_value;
}

double row_find_double(const Row *row, const char *name, double default_value)
{
    const Value *value = row_find_value(row, name);
    return value && value->type != VALUE_STRING ? value_to_double(*value) : default_value;
}

const char *row_find_string(const Row *row, const char *name, const char *default_value)
{
    const Value *value = row_find_value(row, name);
    return value && value->type == VALUE_STRING ? value->string : default_value;
}

Rows *rows_new()
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
}

Row *rows_add_row(Rows *rows)
{
    g_ptr_array_add(rows, row_new());
    return rows_get_row(rows, rows->len - 1);
}

Row *rows_find_row(const Rows *rows, const char *column, const char *string)
{
    for (size_t i = 0; i < rows->len; i++)
        if (g_str_equal(row_get_string(rows_get_row(rows, i), column), string))
            return rows_get_row(rows, i);
    return nullptr;
}

Rows *rows_select_rows(const Rows *rows, const char *column, const char *string, bool is_equal)
{
    Rows *selected = g_ptr_array_new();
    for (size_t i = 0; i < rows->len; i++)
        if (g_str_equal(row_get_string(rows_get_row(rows, i), column), string) == is_equal)
            g_ptr_array_add(selected, rows_get_row(rows, i));
    return selected;
}

GPtrArray *rows_group_by_columns(const Rows *rows, const char *const *columns)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) groups_by_key = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < rows->len; i++) {
        uint64_t key = 0;
        for (const char *const *column = columns; *column; column++)
            key = hash_add_string(key, row_get_string(rows_get_row(rows, i), *column));
        Rows *group = g_hash_table_lookup(groups_by_key, (void *)key);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(groups_by_key, (void *)key, group);
        }
        g_ptr_array_add(group, rows_get_row(rows, i));
    }
    return groups;
}

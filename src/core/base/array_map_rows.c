/* Conversion between tables of rows and ArrayMap columns. */
#include <string.h>

#include "core/base/array_map.h"
#include "core/base/string_util.h"

typedef struct ColumnCells {
    const char *name;
    ValueType type;
    const Value **cells;
} ColumnCells;

static void put_column(ArrayMap *map, const char *group, const ColumnCells *column, size_t row_count)
{
    g_autofree char *name = g_strconcat(group, "/", column->name, nullptr);
    const Value *const *cells = column->cells;
    if (column->type == VALUE_STRING) {
        g_autofree const char **strings = g_new(const char *, row_count);
        g_autoptr(GString) number = g_string_new(nullptr);
        for (size_t i = 0; i < row_count; i++) {
            if (cells[i] && cells[i]->type == VALUE_STRING) {
                strings[i] = cells[i]->string;
                continue;
            }
            g_string_truncate(number, 0);
            if (cells[i] && !value_is_blank(*cells[i]))
                value_append_text(number, *cells[i]);
            strings[i] = string_intern(number->str);
        }
        array_map_put_strings(map, name, strings, row_count);
    } else if (column->type == VALUE_DOUBLE) {
        double *doubles = array_map_allocate_array(map, name, ARRAY_F64, row_count, 0);
        for (size_t i = 0; i < row_count; i++)
            doubles[i] = !cells[i] ? 0 : cells[i]->type == VALUE_DOUBLE ? cells[i]->real : (double)cells[i]->integer;
    } else {
        int64_t *integers = array_map_allocate_array(map, name, ARRAY_I64, row_count, 0);
        for (size_t i = 0; i < row_count; i++)
            integers[i] = cells[i] ? cells[i]->integer : 0;
    }
}

void array_map_put_rows(ArrayMap *map, const char *group, const Rows *rows)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) columns_by_name = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < rows->len; i++) {
        const Row *row = rows_get_row(rows, i);
        for (const Field *field = row->fields; field != row->fields + row->field_count; field++) {
            ColumnCells *column = g_hash_table_lookup(columns_by_name, field->name);
            if (!column) {
                column = g_new(ColumnCells, 1);
                *column = (ColumnCells){field->name, field->value.type, g_new0(const Value *, rows->len)};
                g_ptr_array_add(columns, column);
                g_hash_table_insert(columns_by_name, (void *)field->name, column);
            }
            column->type = MAX(column->type, field->value.type); /* the most general type represents the others */
            column->cells[i] = &field->value;
        }
    }
    for (size_t i = 0; i < columns->len; i++) {
        ColumnCells *column = columns->pdata[i];
        put_column(map, group, column, rows->len);
        g_free(column->cells);
    }
}

void array_map_put_row(ArrayMap *map, const char *group, const Row *row)
{
    array_map_put_rows(map, group, &(Rows){(void *[]){(void *)row}, 1});
}

static Value get_cell(const Array *array, size_t row_index)
{
    if (array->type == ARRAY_STRING)
        return value_from_string(array_get_string(array, row_index));
    if (array->type == ARRAY_I64 || array->type == ARRAY_U64)
        return value_from_integer(((const int64_t *)array->data)[row_index]);
    double number = array_get_number(array, row_index);
    return array->type == ARRAY_F32 || array->type == ARRAY_F64 ? value_from_double(number)
                                                                : value_from_integer((int64_t)number);
}

Rows *array_map_get_rows(const ArrayMap *map, const char *group)
{
    Rows *rows = rows_new();
    g_autofree char *prefix = g_strconcat(group, "/", nullptr);
    for (size_t k = 0; k < array_map_get_count(map); k++) {
        const Array *array = array_map_get_array(map, k);
        if (array->column_count || !g_str_has_prefix(array->name, prefix))
            continue;
        const char *name = string_intern(array->name + strlen(prefix));
        for (size_t i = 0; i < array->row_count; i++)
            row_append_field(i < rows->len ? rows_get_row(rows, i) : rows_add_row(rows),
                             (Field){name, get_cell(array, i)});
    }
    return rows;
}

Row *array_map_get_row(const ArrayMap *map, const char *group)
{
    g_autoptr(GPtrArray) rows = array_map_get_rows(map, group);
    return rows->len ? g_ptr_array_steal_index(rows, 0) : row_new();
}

#include "core/schema/record.h"

#include <math.h>
#include <string.h>

static Row **get_other_fields(const RecordSchema *schema, const void *record)
{
    return (Row **)((char *)record + schema->other_fields_offset);
}

static const RecordColumn *find_column(const RecordSchema *schema, const char *name)
{
    for (const RecordColumn *column = schema->columns; column->name; column++)
        if (column->name[0] == name[0] && g_str_equal(column->name, name))
            return column;
    return nullptr;
}

static Value encode_column(const RecordColumn *column, const void *record)
{
    return column->codec->encode((const char *)record + column->offset);
}

void *record_new(const RecordSchema *schema)
{
    char *record = g_malloc0(schema->record_size);
    Value empty_string = value_from_string("");
    for (const RecordColumn *column = schema->columns; column->name; column++)
        if (column->codec->stored_type == VALUE_STRING)
            column->codec->decode(empty_string, record + column->offset);
    *get_other_fields(schema, record) = row_new();
    return record;
}

void *record_copy(const RecordSchema *schema, const void *record)
{
    void *copy = g_memdup2(record, schema->record_size);
    const Row *other_fields = *get_other_fields(schema, record);
    *get_other_fields(schema, copy) = other_fields ? row_copy(other_fields) : row_new();
    return copy;
}

void record_free(const RecordSchema *schema, void *record)
{
    if (record)
        row_free(*get_other_fields(schema, record));
    g_free(record);
}

bool record_schema_has_column(const RecordSchema *schema, const char *name)
{
    return find_column(schema, name);
}

bool record_find_field(const RecordSchema *schema, const void *record, const char *name, Value *value)
{
    const RecordColumn *column = find_column(schema, name);
    const Value *field = column ? nullptr : row_find_value(*get_other_fields(schema, record), name);
    if (column || field)
        *value = column ? encode_column(column, record) : *field;
    return column || field;
}

Row *record_to_row(const RecordSchema *schema, const void *record)
{
    Row *row = row_new();
    for (const RecordColumn *column = schema->columns; column->name; column++) {
        Value value = encode_column(column, record);
        if (column->presence != COLUMN_SPARSE || !value_is_blank(value))
            row_append_field(row, (Field){string_intern(column->name), value});
    }
    const Row *other_fields = *get_other_fields(schema, record);
    for (size_t i = 0; other_fields && i < other_fields->field_count; i++)
        row_append_field(row, other_fields->fields[i]);
    return row;
}

/* Returns false if `type` cannot represent `*value` exactly. */
static bool convert_value(Value *value, ValueType type)
{
    if (value->type == VALUE_INTEGER && type == VALUE_DOUBLE)
        *value = value_from_double((double)value->integer);
    else if (value->type == VALUE_DOUBLE && type == VALUE_INTEGER && fabs(value->real) <= 0x1p53 &&
             value->real == floor(value->real))
        *value = value_from_integer((int64_t)value->real);
    return value->type == type;
}

static Status decode_column(const RecordColumn *column, Value value, void *record, Error *err)
{
    if (convert_value(&value, column->codec->stored_type) &&
        column->codec->decode(value, (char *)record + column->offset))
        return STATUS_OK;
    g_autoptr(GString) text = g_string_new(nullptr);
    value_append_text(text, value);
    return INPUT_ERROR(err, "%s contains the %s \"%.60s\", expected %s", column->name,
                       value.type == VALUE_STRING ? "string" : "number", text->str, column->codec->description);
}

static Status decode_row(const RecordSchema *schema, const Row *row, void *record, Error *err)
{
    uint64_t decoded_columns = 0; /* bit set, by column index */
    for (const Field *field = row->fields; field != row->fields + row->field_count; field++) {
        const RecordColumn *column = find_column(schema, field->name);
        if (column) {
            TRY(decode_column(column, field->value, record, err));
            decoded_columns |= UINT64_C(1) << (column - schema->columns);
        } else {
            row_append_field(*get_other_fields(schema, record), *field);
        }
    }
    for (size_t i = 0; schema->columns[i].name; i++)
        if (schema->columns[i].presence == COLUMN_REQUIRED && !(decoded_columns >> i & 1))
            return INPUT_ERROR(err, "%s is missing", schema->columns[i].name);
    return STATUS_OK;
}

Status record_from_row(const RecordSchema *schema, const Row *row, void *record, Error *err)
{
    void *decoded = record_new(schema);
    Status status = decode_row(schema, row, decoded, err);
    if (status == STATUS_OK)
        memcpy(record, &decoded, sizeof decoded);
    else
        record_free(schema, decoded);
    return status;
}

void records_write_table(const RecordSchema *schema, const GPtrArray *records, ArrayMap *map, const char *group)
{
    g_autoptr(GPtrArray) rows = rows_new();
    for (size_t i = 0; i < records->len; i++)
        g_ptr_array_add(rows, record_to_row(schema, records->pdata[i]));
    array_map_remove_prefix(map, string_intern_printf("%s/", group));
    array_map_put_rows(map, group, rows);
}

/* Every column must be a vector, with the same length as the first. */
static Status check_column_shapes(const ArrayMap *map, const char *group, Error *err)
{
    const char *prefix = string_intern_printf("%s/", group);
    const Array *first = nullptr;
    for (size_t i = 0; i < array_map_get_count(map); i++) {
        const Array *array = array_map_get_array(map, i);
        if (!g_str_has_prefix(array->name, prefix))
            continue;
        first = first ? first : array;
        if (array->column_count)
            return INPUT_ERROR(err, "/%s is a matrix, expected a vector", array->name);
        if (array->row_count != first->row_count)
            return INPUT_ERROR(err, "/%s has %zu rows, but /%s has %zu", array->name, array->row_count, first->name,
                               first->row_count);
    }
    return STATUS_OK;
}

Status records_read_table(const RecordSchema *schema, const ArrayMap *map, const char *group, GPtrArray *records,
                          Error *err)
{
    TRY(check_column_shapes(map, group, err));
    g_autoptr(GPtrArray) rows = array_map_get_rows(map, group);
    for (size_t i = 0; i < rows->len; i++) {
        void *record;
        if (record_from_row(schema, rows_get_row(rows, i), &record, err) != STATUS_OK)
            return INPUT_ERROR(err, "/%s/%s", group, err->message);
        g_ptr_array_add(records, record);
        g_clear_pointer(&rows->pdata[i], row_free); /* limits the peak memory of a large table */
    }
    return STATUS_OK;
}

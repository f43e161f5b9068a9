/* Named values whose names are known only at run time: a job's settings, or a row of a report table. Records with fixed
   columns are structs; see core/schema/record.h. */
#pragma once

#include "core/base/value.h"

typedef struct Field {
    const char *name; /* interned */
    Value value;
} Field;

typedef struct Row {
    Field *fields; /* in order of insertion */
    uint32_t field_count, capacity;
} Row;

Row *row_new();
Row *row_copy(const Row *row);
void row_free(Row *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Row, row_free)

/* These add the field `name` to `row`, or replace its value. Names and strings are interned. */
void row_set_value(Row *row, const char *name, Value value);
void row_set_integer(Row *row, const char *name, int64_t integer);
void row_set_double(Row *row, const char *name, double real);
void row_set_string(Row *row, const char *name, const char *string);
/* Appends `field` without searching. Its name must be interned and absent from `row`. */
void row_append_field(Row *row, Field field);
/* Sets every field of `source` in `row`. */
void row_set_fields(Row *row, const Row *source);

/* These return a required field. They abort if `name` is absent or has another type, so validate file contents first.
   row_get_double also accepts an integer. */
Value row_get_value(const Row *row, const char *name);
int64_t row_get_integer(const Row *row, const char *name);
double row_get_double(const Row *row, const char *name);
const char *row_get_string(const Row *row, const char *name);

/* Returns the optional field `name`, or nullptr. `row` may be nullptr. The pointer is valid until a field is added. */
const Value *row_find_value(const Row *row, const char *name);
/* These return an optional field, or `default_value` if `name` is absent or has another type. */
int64_t row_find_integer(const Row *row, const char *name, int64_t default_value);
double row_find_double(const Row *row, const char *name, double default_value);
const char *row_find_string(const Row *row, const char *name, const char *default_value);

/* Appends the binary form of `row` to `bytes`, in this machine's byte order. */
void row_serialise(const Row *row, GString *bytes);
/* Parses the `size` bytes written by row_serialise. Returns nullptr if they are truncated or malformed. */
Row *row_deserialise(const char *bytes, size_t size);

/* A table: an array of Row pointers. Declare a variable with g_autoptr(GPtrArray). */
typedef GPtrArray Rows;

/* Returns an empty table that owns its rows. */
Rows *rows_new();
/* Appends an empty row to `rows` and returns it. */
Row *rows_add_row(Rows *rows);
/* Returns the first row whose `column` equals `string`, or nullptr. */
Row *rows_find_row(const Rows *rows, const char *column, const char *string);
/* Returns the rows whose `column` equals `string` or, if `is_equal` is false, does not. The result borrows the rows. */
Rows *rows_select_rows(const Rows *rows, const char *column, const char *string, bool is_equal);
/* Groups `rows` by the strings in `columns` (nullptr-terminated), in order of first occurrence. Returns an array of
   Rows, which borrow the rows. */
GPtrArray *rows_group_by_columns(const Rows *rows, const char *const *columns);

static inline Row *rows_get_row(const Rows *rows, size_t index)
{
    return rows->pdata[index];
}

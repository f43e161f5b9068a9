/* A float matrix read from a file, with an optional id for each row. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/string_util.h"

constexpr size_t NUMBER_TABLE_MAX_COLUMN_COUNT = 100'000;
constexpr size_t NUMBER_TABLE_MAX_VALUE_COUNT = 1ULL << 32;

typedef struct NumberTable {
    float *values; /* (row_count, column_count) */
    size_t row_count, column_count;
    char **row_ids;           /* nullptr-terminated; nullptr if the rows have no ids */
    bool has_default_row_ids; /* they are an unnamed column that counts from 0 or 1, as pandas and R write by default */
} NumberTable;

/* Frees the values and row ids of `table`. */
void number_table_clear(NumberTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NumberTable, number_table_clear)

/* Allocates uninitialised values for an array of `shape`, which has `axis_count` elements. The first axis is the rows
   and the others are flattened into columns. Rejects a shape that is empty or exceeds the limits above; the message
   starts with `path`. */
[[nodiscard]] Status number_table_allocate(NumberTable *table, const char *path, const uint64_t *shape,
                                           size_t axis_count, Error *err);

/* Returns whether `name`, that of an array or a column, denotes pair ids. */
bool number_table_is_id_name(const char *name);
/* Selects among the arrays `names` of the file `path`: `*values_name` is "features", or else the only one of
   `numeric_names` that is not the ids; `*ids_name` is nullptr if there are no ids. Both are elements of `names`. */
[[nodiscard]] Status number_table_select_arrays(const char *path, StringList names, StringList numeric_names,
                                                const char **values_name, const char **ids_name, Error *err);

/* Arrays indexed by name, in order of insertion: the workers' shared data, a job's output, or a part of a results file.
   A slash in a name separates groups, as in HDF5. */
#pragma once

#include "core/base/error.h"
#include "core/base/row.h"

/* The numbers are stored in part files. */
typedef enum ArrayType : uint32_t {
    ARRAY_U8,
    ARRAY_U32,
    ARRAY_U64,
    ARRAY_I64,
    ARRAY_F32,
    ARRAY_F64,
    ARRAY_STRING, /* one uint64_t offset for each row, followed by the terminated strings */
} ArrayType;

typedef struct Array {
    const char *name;
    ArrayType type;
    size_t row_count, column_count; /* column_count is 0 for a vector */
    size_t byte_count;
    const void *data;
} Array;

/* Returns the string at `row_index` of an ARRAY_STRING array. */
const char *array_get_string(const Array *array, size_t row_index);
/* Returns the element at `index` (row-major) of a numeric array. */
double array_get_number(const Array *array, size_t index);

typedef struct ArrayMap ArrayMap;

ArrayMap *array_map_new();
void array_map_free(ArrayMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArrayMap, array_map_free)

/* Each function that adds an array replaces an existing array with the same `name`. */

/* Adds a numeric array and returns its uninitialised memory, which `map` owns. */
void *array_map_allocate_array(ArrayMap *map, const char *name, ArrayType type, size_t row_count, size_t column_count);
/* Adds a copy of the numeric array at `data`. */
void array_map_put_array(ArrayMap *map, const char *name, ArrayType type, size_t row_count, size_t column_count,
                         const void *data);
/* Adds a copy of the `string_count` strings. */
void array_map_put_strings(ArrayMap *map, const char *name, const char *const *strings, size_t string_count);
/* Adds `array` without copying. Its memory must outlive `map`. */
void array_map_link_array(ArrayMap *map, const char *name, const Array *array);
/* Links every array of `source` whose name starts with `source_prefix`, replacing that prefix by `prefix`. */
void array_map_link_prefix(ArrayMap *map, const char *prefix, const ArrayMap *source, const char *source_prefix);
/* Removes the arrays whose names start with `prefix`, and frees those that `map` owns. */
void array_map_remove_prefix(ArrayMap *map, const char *prefix);
/* Takes ownership of `resource`: `release(resource)` is called when `map` is freed. */
void array_map_take_ownership(ArrayMap *map, void *resource, GDestroyNotify release);

size_t array_map_get_count(const ArrayMap *map);
/* Returns the array at `index`, in order of insertion. */
const Array *array_map_get_array(const ArrayMap *map, size_t index);
/* Returns the array with the formatted name, or nullptr. */
[[gnu::format(printf, 2, 3)]] const Array *array_map_find_array(const ArrayMap *map, const char *format, ...);
/* Returns the data of the array with the formatted name. Aborts if it is absent. */
[[gnu::format(printf, 2, 3)]] const void *array_map_get_data(const ArrayMap *map, const char *format, ...);
/* Returns whether the name of some array starts with `prefix`. */
bool array_map_has_prefix(const ArrayMap *map, const char *prefix);
/* Returns `hash` extended by the shapes and contents of the arrays whose names start with `prefix`, in order of
   insertion. */
uint64_t array_map_hash_prefix(uint64_t hash, const ArrayMap *map, const char *prefix);

/* For array_map_require_array: any number of rows or columns. */
constexpr size_t ANY_EXTENT = SIZE_MAX;

/* Validates an array that was read from a file, and sets `*array` (if not nullptr) to it. A numeric array of another
   type is converted to `type` and replaced in `map`. Returns STATUS_BAD_INPUT if the array is absent, has another shape
   or cannot be converted without loss of integer values; the message starts with `name`, so that the caller can prefix
   the file and group. */
[[nodiscard]] Status array_map_require_array(ArrayMap *map, const char *name, ArrayType type, size_t row_count,
                                             size_t column_count, const Array **array, Error *err);

/* Stores `rows` as one vector for each column, named GROUP/COLUMN. A missing field is stored as 0 or "". */
void array_map_put_rows(ArrayMap *map, const char *group, const Rows *rows);
/* Stores a table of one row. */
void array_map_put_row(ArrayMap *map, const char *group, const Row *row);
/* Returns the vectors under `group` as a new table, which is empty if there are none. Integer vectors of any width give
   VALUE_INTEGER, and floating-point ones VALUE_DOUBLE. A row has no field for a vector that is too short. */
Rows *array_map_get_rows(const ArrayMap *map, const char *group);
/* Returns the first row of that table, or an empty row. The caller frees it. */
Row *array_map_get_row(const ArrayMap *map, const char *group);

/* Writes `map` to `descriptor` in a pointer-free form with 64-byte aligned arrays. Returns false, with errno set, on
   failure. */
[[nodiscard]] bool array_map_serialise(const ArrayMap *map, int descriptor);
/* Maps a file written by array_map_serialise, read-only. `descriptor` may be closed afterwards. Returns nullptr if the
   file is truncated or malformed. */
ArrayMap *array_map_load_mapped(int descriptor);

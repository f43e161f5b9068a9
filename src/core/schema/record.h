/* Typed records. One X-macro column table for each record type declares its struct members and drives the conversion to
   and from rows and tables, with validation. To add a column, add one line to the table:

       X(member, "stored_name", COLUMN_TYPE, PRESENCE)

   Strings and lists in a record are interned, so a record owns only its Row members. A nullptr string is stored as "";
   after reading or record_new, no string or list is nullptr. */
#pragma once

#include "core/base/array_map.h"
#include "core/base/string_util.h"
#include "core/schema/ids.h"

/* The C type of each column type. */
typedef int64_t ColumnInteger;
typedef double ColumnDouble;
typedef bool ColumnBool;
typedef const char *ColumnString;
typedef JobId ColumnJobId;
typedef ContentId ColumnContentId;
typedef StringList ColumnWordList;      /* stored joined by " " */
typedef StringList ColumnSemicolonList; /* stored joined by ";" */
typedef StringList ColumnShellWords;    /* stored shell-quoted and joined by " " */

/* Converts between a struct member and its stored value. Each column type T has a `const ColumnCodec T##_codec`. */
typedef struct ColumnCodec {
    ValueType stored_type;
    const char *description; /* for error messages, such as "an integer" */
    Value (*encode)(const void *member);
    /* `value` has `stored_type`. Returns false if it is not valid for the member. */
    bool (*decode)(Value value, void *member);
} ColumnCodec;

extern const ColumnCodec ColumnInteger_codec, ColumnDouble_codec, ColumnBool_codec, ColumnString_codec,
    ColumnJobId_codec, ColumnContentId_codec, ColumnWordList_codec, ColumnSemicolonList_codec, ColumnShellWords_codec;

typedef enum ColumnPresence : uint8_t {
    COLUMN_REQUIRED, /* always written; its absence is an error */
    COLUMN_OPTIONAL, /* always written; its absence gives 0 or "" */
    COLUMN_SPARSE,   /* as COLUMN_OPTIONAL, but written only if some record's value is not 0 or "" */
} ColumnPresence;

typedef struct RecordColumn {
    const char *name;
    const ColumnCodec *codec;
    size_t offset;
    ColumnPresence presence;
} RecordColumn;

typedef struct RecordSchema {
    size_t record_size;
    const RecordColumn *columns; /* terminated by a column without a name */
    size_t other_fields_offset;  /* of the record's `Row *` for stored fields that `columns` does not list */
} RecordSchema;

/* Expands a column table to struct members. */
#define RECORD_MEMBER(member, name, type, presence) type member;
/* Expands a column table to RecordColumn initialisers. RECORD_OFFSET(member) must be defined. */
#define RECORD_COLUMN(member, name, type, presence) {name, &type##_codec, RECORD_OFFSET(member), presence},

/* Returns a record of `schema` with every column at 0 or "". */
void *record_new(const RecordSchema *schema);
void *record_copy(const RecordSchema *schema, const void *record);
void record_free(const RecordSchema *schema, void *record);
/* Returns whether `name` is a column of `schema`. */
bool record_schema_has_column(const RecordSchema *schema, const char *name);
/* Sets `*value` to the stored form of the field `name`, which is a column or another field. Returns false if absent. */
bool record_find_field(const RecordSchema *schema, const void *record, const char *name, Value *value);

/* Returns the stored form of `record`: its columns, then its other fields. The caller frees the row. */
Row *record_to_row(const RecordSchema *schema, const void *record);
/* Validates `row` and sets `*record` (a pointer to the record type) to a new record. Numbers of another type are
   converted where that is exact. An error message starts with the column's name; the caller prefixes the location. */
[[nodiscard]] Status record_from_row(const RecordSchema *schema, const Row *row, void *record, Error *err);

/* Stores the array `records` in `map` as the table `group`, replacing any previous one. */
void records_write_table(const RecordSchema *schema, const GPtrArray *records, ArrayMap *map, const char *group);
/* Validates the table `group` of `map` and appends its records to `records`. An absent table has no records. An error
   message starts with "/GROUP/COLUMN"; the caller prefixes the file. */
[[nodiscard]] Status records_read_table(const RecordSchema *schema, const ArrayMap *map, const char *group,
                                        GPtrArray *records, Error *err);

/* Declares, for the record type `Type` with the schema `schema`:
     Type *PREFIX_new(), Type *PREFIX_copy(const Type *), void PREFIX_free(Type *), g_autoptr(Type), and
     GPtrArray *PREFIX_array_new(), which returns an empty array that owns its records. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DECLARE_RECORD(Type, prefix, schema)                                                                           \
    extern const RecordSchema schema;                                                                                  \
    static inline Type *prefix##_new()                                                                                 \
    {                                                                                                                  \
        return record_new(&schema);                                                                                    \
    }                                                                                                                  \
    static inline Type *prefix##_copy(const Type *record)                                                              \
    {                                                                                                                  \
        return record_copy(&schema, record);                                                                           \
    }                                                                                                                  \
    static inline void prefix##_free(Type *record)                                                                     \
    {                                                                                                                  \
        record_free(&schema, record);                                                                                  \
    }                                                                                                                  \
    static inline GPtrArray *prefix##_array_new()                                                                      \
    {                                                                                                                  \
        return g_ptr_array_new_with_free_func((GDestroyNotify)prefix##_free);                                          \
    }                                                                                                                  \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, prefix##_free)
// NOLINTEND(bugprone-macro-parentheses)

/* The files that a program's job read and did not write: the table runs/ID/dependencies. */
#pragma once

#include "core/schema/input_record.h"

#define PATH_DEPENDENCIES "dependencies"

/* The columns of /jobs that only a program's jobs have. */
constexpr char DEPENDENCIES_ID_COLUMN[] = "dependencies_id"; /* the hash of the table; "" if it is empty */
constexpr char PACKAGES_COLUMN[] = "package_versions";       /* "NAME==VERSION", joined by spaces */
constexpr char UNOBSERVED_COLUMN[] = "unobserved_program";   /* an executable whose reads are missing from the table */

/* The option of a program's InputRecord that has the id of its jobs from release 0.1.0, which have no table. */
constexpr char RELEASED_ID_OPTION[] = "released_id";
/* The option that has its `version:`. */
constexpr char VERSION_OPTION[] = "version";

#define DEPENDENCY_COLUMNS(X)                                                                                          \
    X(path, "path", ColumnString, COLUMN_REQUIRED)                 /* relative to the program's working directory */   \
    X(absolute_path, "absolute_path", ColumnString, COLUMN_SPARSE) /* only for a file outside that directory */        \
    X(hash, "hash", ColumnContentId, COLUMN_REQUIRED)              /* empty if the job found no such file */           \
    X(is_code, "code", ColumnBool, COLUMN_REQUIRED)                /* `version:` replaces it */

typedef struct Dependency {
    DEPENDENCY_COLUMNS(RECORD_MEMBER)
    Row *other_fields;
} Dependency;

DECLARE_RECORD(Dependency, dependency, DEPENDENCY_SCHEMA)

/* In these functions `working_directory` is absolute and has no symbolic link. */

/* Sets the paths of `dependency` from the canonical `absolute_path`. */
void dependency_set_path(Dependency *dependency, const char *absolute_path, const char *working_directory);
/* Returns the absolute path, interned, that `dependency` has now. The project may have moved, with or without a file
   that is outside it. */
const char *dependency_resolve_path(const Dependency *dependency, const char *working_directory);
/* Sorts `dependencies` by path and returns their id, which is empty if there are none. */
ContentId dependencies_compute_id(GPtrArray *dependencies);
/* Returns whether the jobs of the program `input` have the ids of release 0.1.0. */
bool dependency_is_released_program(const InputRecord *input);

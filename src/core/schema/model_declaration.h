/* The rows of /declared: model components that a sweep file, a library caller or an import defines by name. */
#pragma once

#include "core/base/resource_request.h"
#include "core/schema/job_spec.h"
#include "core/schema/keep_weights.h"

typedef enum DeclarationKind : uint8_t {
    DECLARATION_FEATURES,
    DECLARATION_ENCODER,
    DECLARATION_PREDICTIONS,
    DECLARATION_PROGRAM,
    DECLARATION_DETERMINISTIC_PROGRAM,
    DECLARATION_TRANSFORMER,
} DeclarationKind;

/* The jobs of an imported model in their stored form: one line of tab-separated fields for each job. Access it through
   the functions below. */
typedef struct ImportedJobList {
    const char *text;
} ImportedJobList;

extern const ColumnCodec DeclarationKind_codec, ImportedJobList_codec;

#define MODEL_DECLARATION_COLUMNS(X)                                                                                   \
    X(name, "name", ColumnString, COLUMN_REQUIRED)                                                                     \
    X(kind, "kind", DeclarationKind, COLUMN_REQUIRED)                                                                  \
    X(command, "command", ColumnShellWords, COLUMN_SPARSE)           /* program: its arguments, with placeholders */   \
    X(setting_names, "settings", ColumnWordList, COLUMN_SPARSE)      /* the settings that it uses */                   \
    X(dependency_paths, "files", ColumnShellWords, COLUMN_SPARSE)    /* program: its `files:` */                       \
    X(working_directory, "folder", ColumnString, COLUMN_SPARSE)      /* program */                                     \
    X(function, "function", ColumnString, COLUMN_SPARSE)             /* program: then `command` is its Python */       \
    X(setting_literals, "literals", ColumnShellWords, COLUMN_SPARSE) /* function: see program_settings.h */            \
    X(version, "version", ColumnString, COLUMN_SPARSE)               /* program: its `version:` */                     \
    X(grace_seconds, "termination_grace_period", ColumnDouble, COLUMN_SPARSE) /* program */                            \
    X(keep_weights, "keep_weights", KeepWeights, COLUMN_SPARSE) /* program: replaces the sweep's default */            \
    X(is_imported, "imported", ColumnBool, COLUMN_SPARSE)                                                              \
    X(imported_jobs, "jobs", ImportedJobList, COLUMN_SPARSE)

typedef struct ModelDeclaration {
    MODEL_DECLARATION_COLUMNS(RECORD_MEMBER)
    const char *location;      /* "FILE:LINE", for error messages; not stored, may be nullptr */
    ResourceRequest resources; /* program: its `resources:`; not stored */
    bool uses_raw_text;        /* program: its `raw_text:`; not stored */
    Row *other_fields;
} ModelDeclaration;

DECLARE_RECORD(ModelDeclaration, model_declaration, MODEL_DECLARATION_SCHEMA)

/* Returns the stored name of `kind`: the lower-case form of its constant, such as "deterministic_program". */
const char *declaration_kind_get_name(DeclarationKind kind);
/* Returns the ModelDeclaration of `declarations` with this `name`, or nullptr. */
ModelDeclaration *model_declarations_find(const GPtrArray *declarations, const char *name);
/* Appends a copy of `declaration` to `declarations`, after removing any declaration with the same name. */
void model_declarations_put(GPtrArray *declarations, const ModelDeclaration *declaration);

/* A sweep's plan never lists imported jobs. Their declaration does, so that they persist through any run or merge. */

/* Returns a new array of JobSpec: the imported jobs of `declaration`, without settings. */
GPtrArray *model_declaration_get_imported_jobs(const ModelDeclaration *declaration);
/* Sorts `jobs` (JobSpec pointers) and makes `declaration` an imported model with those jobs. Returns their hash. */
uint64_t model_declaration_set_imported_jobs(ModelDeclaration *declaration, GPtrArray *jobs);

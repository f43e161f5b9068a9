/* Applies an edit to a results file: changes the store in memory, describes the change, commits it atomically, and then
   deletes the files that the results no longer refer to. */
#pragma once

#include "discosweep/manage.h"
#include "models/training/model_registry.h"
#include "results/store/result_store.h"

typedef struct Editor {
    ResultStore *store;
    const ModelRegistry *builtin_registry;
    GString *description;      /* a line for each change; empty if there is none */
    GHashTable *deleted_paths; /* set of interned paths, which exist; they are deleted after the commit */
} Editor;

/* Changes editor->store in memory only. */
typedef Status EditFunction(Editor *editor, const void *argument, Error *err);

/* Calls `edit` with `argument`, possibly more than once. If the result is STATUS_BAD_INPUT, no file has changed. */
[[nodiscard]] Status editor_apply_edit(const DiscosweepEdit *options, const ModelRegistry *builtin_registry,
                                       EditFunction *edit, const void *argument, Error *err);

/* Adds a line to the description, from the printf `format`. It starts with a verb in the imperative. */
[[gnu::format(printf, 2, 3)]] void editor_describe_change(Editor *editor, const char *format, ...);
/* Schedules the deletion of the file or directory `path`, if it exists. Takes ownership of `path`. */
void editor_delete_path(Editor *editor, char *path);
/* Schedules the deletion of the weight file and output directory of the job or shared item `id`. */
void editor_delete_weight_files(Editor *editor, const char *id);
/* Schedules the deletion of those, and of its checkpoint and log. */
void editor_delete_task_files(Editor *editor, const char *id);
/* Sets `*model_name` to the stored name of the model `name`, which has a planned or finished job. */
[[nodiscard]] Status editor_find_model(const Editor *editor, const char *name, const char **model_name, Error *err);

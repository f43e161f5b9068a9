#include "workflows/editor/editor.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/suggestion.h"
#include "core/base/vocabulary.h"
#include "core/schema/job_paths.h"
#include "results/evaluation/evaluation.h"
#include "results/store/lock.h"
#include "results/store/result_store_edit.h"
#include "results/store/weight_file.h"
#include "workflows/finalise/finalise.h"

static void editor_clear(Editor *editor)
{
    g_clear_pointer(&editor->store, result_store_free);
    g_string_free(editor->description, true);
    g_hash_table_unref(editor->deleted_paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Editor, editor_clear)

void editor_describe_change(Editor *editor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(editor->description, "  "), format, arguments);
    va_end(arguments);
    g_string_append_c(editor->description, '\n');
}

void editor_delete_path(Editor *editor, char *path)
{
    if (access(path, F_OK) == 0)
        g_hash_table_add(editor->deleted_paths, (void *)string_intern(path));
    g_free(path);
}

/* An id comes from the results file, and only a hash is safe to use in a path. */
static bool is_valid_id(const char *id)
{
    return strlen(id) == ID_LENGTH && strspn(id, "0123456789abcdef") == ID_LENGTH;
}

void editor_delete_weight_files(Editor *editor, const char *id)
{
    if (!is_valid_id(id))
        return;
    const char *results_path = result_store_get_path(editor->store);
    g_autofree char *directory = weight_directory_get_path(results_path);
    g_autofree char *job_file_name = weight_file_get_name(PART_JOB, id);
    g_autofree char *shared_file_name = weight_file_get_name(PART_SHARED, id);
    editor_delete_path(editor, g_build_filename(directory, job_file_name, nullptr));
    editor_delete_path(editor, g_build_filename(directory, shared_file_name, nullptr));
    editor_delete_path(editor, job_paths_get_output_directory(results_path, id));
}

void editor_delete_task_files(Editor *editor, const char *id)
{
    if (!is_valid_id(id))
        return;
    const char *results_path = result_store_get_path(editor->store);
    editor_delete_weight_files(editor, id);
    editor_delete_path(editor, job_paths_get_log(results_path, id));
    editor_delete_path(editor, job_paths_get_metrics(results_path, id));
    editor_delete_path(editor, job_paths_get_checkpoint_dependencies(results_path, id));
    editor_delete_path(editor, job_paths_get_checkpoint_directory(results_path, id));
}

Status editor_find_model(const Editor *editor, const char *name, const char **model_name, Error *err)
{
    const SweepRecord *sweep = result_store_get_sweep(editor->store);
    const GPtrArray *jobs = result_store_get_jobs(editor->store);
    g_autoptr(Vocabulary) names = vocabulary_new();
    for (size_t i = 0; i < sweep->plan->len; i++)
        vocabulary_add_word(names, ((const PlanEntry *)sweep->plan->pdata[i])->spec.model);
    for (size_t i = 0; i < jobs->len; i++)
        vocabulary_add_word(names, ((const JobResult *)jobs->pdata[i])->spec.model);
    g_autoptr(ModelRegistry) registry =
        model_registry_new_from_declarations(editor->builtin_registry, sweep->declarations);
    const Model *model;
    if (!string_list_contains(vocabulary_get_words(names), name) &&
        model_registry_resolve_model(registry, name, &model, err) == STATUS_OK)
        name = model->name;
    *model_name = string_intern(name);
    if (!string_list_contains(vocabulary_get_words(names), name))
        return INPUT_ERROR(err, "%s: the results have no model \"%s\"; %s", result_store_get_path(editor->store), name,
                           suggestion_format_hint(name, vocabulary_get_words(names)));
    return STATUS_OK;
}

/* Symbolic links are not followed. */
static uint64_t measure_tree_bytes(const char *path)
{
    struct stat file_status;
    if (lstat(path, &file_status) != 0)
        return 0;
    if (!S_ISDIR(file_status.st_mode))
        return (uint64_t)file_status.st_size;
    uint64_t byte_count = 0;
    g_autoptr(GDir) entries = g_dir_open(path, 0, nullptr);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *entry_path = g_build_filename(path, name, nullptr);
        byte_count += measure_tree_bytes(entry_path);
    }
    return byte_count;
}

static void describe_deleted_paths(Editor *editor)
{
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(editor->deleted_paths), (GCompareFunc)g_strcmp0);
    for (const GList *node = paths; node;) {
        g_autofree char *directory = g_path_get_dirname(node->data);
        size_t entry_count = 0;
        uint64_t byte_count = 0;
        for (; node; node = node->next, entry_count++) {
            g_autofree char *parent = g_path_get_dirname(node->data);
            if (!g_str_equal(parent, directory))
                break;
            byte_count += measure_tree_bytes(node->data);
        }
        g_autofree char *size = g_format_size(byte_count);
        editor_describe_change(editor, "delete %zu %s (%s) from %s", entry_count,
                               entry_count == 1 ? "entry" : "entries", size, directory);
    }
}

static void delete_path(void *path, void *, void *)
{
    directory_remove_tree(path);
    g_autofree char *directory = g_path_get_dirname(path);
    rmdir(directory); /* only if it is now empty */
}

/* A dry run takes no lock, since that would create a file. */
static Status open_store(const DiscosweepEdit *options, ResultStore **store, Error *err)
{
    g_autofree char *path = result_store_resolve_path(options->results);
    g_autoptr(LockStatus) lock_status = lock_read_status(path);
    if (lock_status)
        return INPUT_ERROR(err, "%s: a run is in progress (%s); wait for it to finish, or stop it", options->results,
                           lock_status->holder);
    TRY(result_store_open(options->results, options->dry_run ? STORE_READ : STORE_UPDATE, store, err));
    Shard shard = result_store_get_sweep(*store)->metadata->shard;
    if (shard.count)
        return INPUT_ERROR(err, "%s: the file contains only shard %s; merge the shards first", options->results,
                           shard_format_text(shard));
    return STATUS_OK;
}

/* Opens the store and edits it in memory. */
static Status prepare_edit(Editor *editor, const DiscosweepEdit *options, EditFunction *edit, const void *argument,
                           Error *err)
{
    g_clear_pointer(&editor->store, result_store_free);
    g_string_truncate(editor->description, 0);
    g_hash_table_remove_all(editor->deleted_paths);
    TRY(open_store(options, &editor->store, err));
    TRY(edit(editor, argument, err));
    describe_deleted_paths(editor);
    g_autoptr(EvaluationInput) input = nullptr;
    TRY(evaluation_input_new(editor->store, editor->builtin_registry, &input, err));
    TRY(evaluation_check_plan(input, false, err));
    return options->dry_run ? STATUS_OK : result_store_check_writable(editor->store, 0, err);
}

static Status commit_edit(Editor *editor, const DiscosweepEdit *options, EditFunction *edit, const void *argument,
                          Error *err)
{
    /* Part files are deleted after the commit, and would undo the edit if the process were killed before that. */
    if (result_store_has_parts(editor->store)) {
        g_clear_pointer(&editor->store, result_store_free);
        TRY(open_store(options, &editor->store, err));
        result_store_remove_temporaries(editor->store);
        TRY(finalise_results(editor->store, editor->builtin_registry, nullptr, nullptr, err));
        TRY(prepare_edit(editor, options, edit, argument, err));
    }
    result_store_remove_temporaries(editor->store);
    result_store_request_compaction(editor->store);
    TRY(finalise_results(editor->store, editor->builtin_registry, nullptr, nullptr, err));
    g_hash_table_foreach(editor->deleted_paths, delete_path, nullptr);
    return STATUS_OK;
}

Status editor_apply_edit(const DiscosweepEdit *options, const ModelRegistry *builtin_registry, EditFunction *edit,
                         const void *argument, Error *err)
{
    g_auto(Editor) editor = {.builtin_registry = builtin_registry,
                             .description = g_string_new(nullptr),
                             .deleted_paths = g_hash_table_new(nullptr, nullptr)};
    TRY(prepare_edit(&editor, options, edit, argument, err));
    bool has_changes = editor.description->len > 0;
    if (options->out) {
        fprintf(options->out, "%s: %s\n%s", options->results,
                !has_changes       ? "nothing to change"
                : options->dry_run ? "without --dry-run, this command will"
                                   : "this command will",
                editor.description->str);
        fflush(options->out);
    }
    if (!has_changes || options->dry_run)
        return STATUS_OK;
    Status status = commit_edit(&editor, options, edit, argument, err);
    if (status == STATUS_OK)
        log_notice("Updated %s.", options->results);
    return status == STATUS_BAD_INPUT ? STATUS_FAILED : status; /* that would imply that no file has changed */
}

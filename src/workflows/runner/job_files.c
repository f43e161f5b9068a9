#include "workflows/runner/job_files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/schema/job_paths.h"

/* Syncs the regular files and directories at and under `path`, and adds the number of other entries than directories
   to `*file_count`. */
static Status sync_tree(const char *path, size_t *file_count, Error *err)
{
    struct stat metadata;
    if (lstat(path, &metadata) != 0)
        return STATUS_OK;
    *file_count += !S_ISDIR(metadata.st_mode);
    g_autoptr(GDir) entries = S_ISDIR(metadata.st_mode) ? g_dir_open(path, 0, nullptr) : nullptr;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *entry_path = g_build_filename(path, name, nullptr);
        TRY(sync_tree(entry_path, file_count, err));
    }
    int descriptor = *file_count && (entries || S_ISREG(metadata.st_mode)) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return STATUS_OK;
    Status status = fsync(descriptor) == 0 || errno == EINVAL ? STATUS_OK : file_set_write_error(path, err);
    close(descriptor);
    return status;
}

static void remove_if_present(const char *path)
{
    if (access(path, F_OK) == 0)
        directory_remove_tree(path);
}

Status job_files_sync_output(const char *results_path, const char *task_id, bool keeps_output, bool *has_output,
                             Error *err)
{
    g_autofree char *path = job_paths_get_output_directory(results_path, task_id);
    size_t file_count = 0;
    if (keeps_output)
        TRY(sync_tree(path, &file_count, err));
    *has_output = file_count > 0;
    if (!*has_output)
        remove_if_present(path);
    return STATUS_OK;
}

void job_files_remove_checkpoint(const char *results_path, const char *task_id)
{
    g_autofree char *directory = job_paths_get_checkpoint_directory(results_path, task_id);
    g_autofree char *dependencies_path = job_paths_get_checkpoint_dependencies(results_path, task_id);
    g_autofree char *metrics_path = job_paths_get_metrics(results_path, task_id);
    remove_if_present(directory);
    remove_if_present(dependencies_path);
    remove_if_present(metrics_path);
}

void job_files_remove_temporaries(const char *results_path)
{
    g_autofree char *snapshot_directory = job_paths_get_snapshot_directory(results_path);
    g_autofree char *checkpoints_directory = job_paths_get_checkpoint_directory(results_path, "");
    remove_if_present(snapshot_directory);
    g_auto(GStrv) names = directory_list_names(checkpoints_directory);
    for (char **name = names; *name; name++) {
        g_autofree char *task_id = g_strndup(*name, strcspn(*name, "."));
        g_autofree char *directory = job_paths_get_checkpoint_directory(results_path, task_id);
        if (rmdir(directory) == 0 || errno == ENOENT)
            job_files_remove_checkpoint(results_path, task_id);
    }
    rmdir(checkpoints_directory);
}

#include "core/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/string_util.h"

bool file_write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t offset = 0; offset < size;) {
        ssize_t written_count = write(descriptor, (const char *)bytes + offset, size - offset);
        if (written_count < 0 && errno != EINTR)
            return false;
        offset += (size_t)MAX(written_count, 0);
    }
    return true;
}

char *file_get_temporary_path(const char *path)
{
    return g_strdup_printf("%s.%s.%d.tmp", path, g_get_host_name(), getpid());
}

Status file_set_write_error(const char *path, Error *err)
{
    bool is_disk_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return RUNTIME_ERROR(err, "%s: cannot write: %s; %s", path, g_strerror(errno),
                         is_disk_full ? "free disk space and repeat the command; finished jobs are saved"
                                      : "check that the directory exists and is writable");
}

/* NFS may report a full disk only at fsync or close. */
static bool sync_path(const char *path, int flags)
{
    int descriptor = open(path, flags | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    int error_number = fsync(descriptor) == 0 ? 0 : errno;
    if (close(descriptor) != 0 && !error_number)
        error_number = errno;
    errno = error_number;
    return !error_number;
}

/* NFS can report the failure of a rename that succeeded. */
static bool rename_path(const char *old_path, const char *new_path)
{
    return rename(old_path, new_path) == 0 ||
           (errno == ENOENT && access(new_path, F_OK) == 0 && access(old_path, F_OK) != 0);
}

Status file_commit_temporary(const char *temporary_path, const char *path, Error *err)
{
    if (!sync_path(temporary_path, O_WRONLY) || !rename_path(temporary_path, path)) {
        Status status = file_set_write_error(path, err);
        unlink(temporary_path);
        return status;
    }
    file_sync_directory_entry(path);
    return STATUS_OK;
}

void file_sync_directory_entry(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    sync_path(directory, O_RDONLY | O_DIRECTORY); /* some file systems do not support fsync on a directory */
}

bool file_copy_contents(int source, int destination)
{
    constexpr size_t BLOCK_BYTES = 1 << 20;
    while (copy_file_range(source, nullptr, destination, nullptr, 1024 * BLOCK_BYTES, 0) > 0)
        continue;
    /* Continues where copy_file_range is not supported, and otherwise finds the end of the file or the same error. */
    g_autofree char *buffer = g_malloc(BLOCK_BYTES);
    for (ssize_t read_count; (read_count = read(source, buffer, BLOCK_BYTES)) != 0;)
        if (read_count < 0 ? errno != EINTR : !file_write_all(destination, buffer, (size_t)read_count))
            return false;
    return true;
}

char **directory_list_names(const char *path)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) directory = g_dir_open(path, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (name[0] != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, string_compare_indirect);
    g_ptr_array_add(names, nullptr);
    return (char **)g_ptr_array_free(names, false);
}

bool directory_revalidate(const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, nullptr); /* by close-to-open consistency */
    return directory != nullptr;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

void directory_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void add_files(GStrvBuilder *files, const char *directory, const char *const *extensions)
{
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, nullptr);
        const char *dot = strrchr(*name, '.');
        g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);
        if (g_strv_contains(extensions, extension))
            g_strv_builder_add(files, path);
        else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_files(files, path, extensions);
    }
}

char **directory_find_files(const char *path, const char *const *extensions)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        add_files(files, path, extensions);
    else
        g_strv_builder_add(files, path);
    return g_strv_builder_end(files);
}

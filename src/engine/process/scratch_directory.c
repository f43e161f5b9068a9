#include "engine/process/scratch_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"

/* A directory is locked before SCRATCH_TMPDIR_NAME is created in it, so a new one is never taken for a stale one. */
static void remove_stale_directories(const char *name_prefix)
{
    g_auto(GStrv) names = directory_list_names(g_get_tmp_dir());
    for (char **name = names; *name; name++) {
        if (!g_str_has_prefix(*name, name_prefix))
            continue;
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), *name, nullptr);
        int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        if (faccessat(descriptor, SCRATCH_TMPDIR_NAME, F_OK, 0) == 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
            directory_remove_tree(path);
        close(descriptor);
    }
}

static Status set_creation_error(const char *parent_path, Error *err)
{
    return RUNTIME_ERROR(err, "cannot create a directory in %s: %s; set TMPDIR to a writable directory with free space",
                         parent_path, g_strerror(errno));
}

Status scratch_directory_create(ScratchDirectory *directory, Error *err)
{
    g_autofree char *name_prefix = g_strdup_printf("discosweep-%u-%08x-", getuid(), g_str_hash(g_get_host_name()));
    remove_stale_directories(name_prefix);
    g_autofree char *path = g_strconcat(g_get_tmp_dir(), "/", name_prefix, "XXXXXX", nullptr);
    if (!g_mkdtemp(path))
        return set_creation_error(g_get_tmp_dir(), err);
    *directory = (ScratchDirectory){.path = g_canonicalize_filename(path, nullptr),
                                    .lock_descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    flock(directory->lock_descriptor, LOCK_EX); /* on a file system without locks, no directory counts as stale */
    if (mkdirat(directory->lock_descriptor, SCRATCH_TMPDIR_NAME, 0700) != 0)
        return set_creation_error(directory->path, err);
    return STATUS_OK;
}

void scratch_directory_clear(ScratchDirectory *directory)
{
    if (!directory->path)
        return;
    directory_remove_tree(directory->path);
    close(directory->lock_descriptor);
    g_clear_pointer(&directory->path, g_free);
}

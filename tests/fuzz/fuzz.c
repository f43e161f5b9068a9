#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/files.h"
#include "core/base/string_util.h"

static char *directory;

static void remove_directory()
{
    directory_remove_tree(directory);
}

const char *fuzz_get_directory()
{
    if (!directory) {
        directory = g_dir_make_tmp("discosweep-fuzz-XXXXXX", nullptr);
        g_assert(directory);
        atexit(remove_directory);
    }
    return directory;
}

const char *fuzz_write_file(const char *name, const void *data, size_t size)
{
    g_autofree char *path = g_build_filename(fuzz_get_directory(), name, nullptr);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    remove(path); /* some file systems flush a file that is truncated and rewritten */
    bool is_written = g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, nullptr);
    g_assert(is_written);
    return string_intern(path);
}

bool fuzz_check_status(Status status, const Error *err)
{
    g_assert(status == STATUS_OK || (status == STATUS_BAD_INPUT && err->message[0]));
    return status == STATUS_OK;
}

#include "support/assertions.h"

#include <stdio.h>
#include <string.h>

void check_near(double actual, double expected, double tolerance, const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%s:%d: %.12g is not within %g of %.12g", file, line, actual, tolerance, expected);
}

void check_status(Status actual, Status expected, const Error *err, const char *substring, const char *file, int line)
{
    const char *message = actual == STATUS_OK ? "" : err->message;
    if (actual != expected || !strstr(message, substring))
        fail_msg("%s:%d: expected status %d with \"%s\", got %d: %s", file, line, expected, substring, actual, message);
}

const char *write_binary_file(const char *path, const void *bytes, size_t size)
{
    g_autofree char *directory = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(directory, 0777), 0);
    remove(path); /* GLib 2.74 would leave the tail of a longer file */
    assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, nullptr));
    return path;
}

const char *write_text_file(const char *path, const char *text)
{
    return write_binary_file(path, text, strlen(text));
}

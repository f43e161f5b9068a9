#include "engine/process/command_log.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"

constexpr size_t RETAINED_BYTES = 256 << 10; /* at each end of the output */

struct CommandLog {
    char *path;
    char *const *arguments;
    int descriptor; /* -1 until the first output */
    size_t byte_count;
    char tail[RETAINED_BYTES]; /* a ring buffer of the latest output */
};

/* Errors are ignored: a log that cannot be written must not fail the job. */
static void write_bytes(const CommandLog *log, const char *bytes, size_t size)
{
    (void)file_write_all(log->descriptor, bytes, size);
}

CommandLog *command_log_open(const char *path, char *const *arguments)
{
    CommandLog *log = g_new(CommandLog, 1); /* `tail` is left uninitialised, so that a silent job does not touch it */
    log->path = g_strdup(path);
    log->arguments = arguments;
    log->descriptor = -1;
    log->byte_count = 0;
    return log;
}

static void create_file(CommandLog *log)
{
    g_autofree char *directory = g_path_get_dirname(log->path);
    g_mkdir_with_parents(directory, 0777);
    log->descriptor = open(log->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    g_autoptr(GString) header = g_string_new("$");
    for (char *const *argument = log->arguments; *argument; argument++) {
        g_autofree char *quoted_argument = g_shell_quote(*argument);
        g_string_append_printf(header, " %s", quoted_argument);
    }
    g_string_append_printf(header, "\n# on %s\n", g_get_host_name());
    write_bytes(log, header->str, header->len);
}

void command_log_append(CommandLog *log, const char *bytes, size_t size)
{
    if (size && !log->byte_count)
        create_file(log);
    if (log->byte_count < RETAINED_BYTES)
        write_bytes(log, bytes, MIN(size, RETAINED_BYTES - log->byte_count));
    while (size) {
        size_t tail_offset = log->byte_count % RETAINED_BYTES, chunk_size = MIN(size, RETAINED_BYTES - tail_offset);
        memcpy(log->tail + tail_offset, bytes, chunk_size);
        log->byte_count += chunk_size;
        bytes += chunk_size;
        size -= chunk_size;
    }
}

size_t command_log_get_byte_count(const CommandLog *log)
{
    return log->byte_count;
}

/* `offset` counts from the start of the output, and must be within the last RETAINED_BYTES. */
static char get_byte(const CommandLog *log, size_t offset)
{
    return log->tail[offset % RETAINED_BYTES];
}

void command_log_copy_last_line(const CommandLog *log, char *line, size_t capacity)
{
    size_t min_offset = log->byte_count - MIN(log->byte_count, RETAINED_BYTES), end = log->byte_count;
    while (end > min_offset && g_ascii_isspace(get_byte(log, end - 1)))
        end--;
    size_t start = end, length = 0;
    while (start > min_offset && get_byte(log, start - 1) != '\n' && get_byte(log, start - 1) != '\r')
        start--;
    for (; start < end && length + 1 < capacity; start++)
        line[length++] = g_ascii_iscntrl(get_byte(log, start)) ? ' ' : get_byte(log, start);
    line[length] = '\0';
}

void command_log_close(CommandLog *log, bool requires_file)
{
    if (requires_file && !log->byte_count)
        create_file(log);
    size_t unwritten_size = log->byte_count - MIN(log->byte_count, RETAINED_BYTES);
    size_t tail_size = MIN(unwritten_size, RETAINED_BYTES);
    if (unwritten_size > tail_size) {
        g_autofree char *marker = g_strdup_printf("\n# %zu bytes omitted\n", unwritten_size - tail_size);
        write_bytes(log, marker, strlen(marker));
    }
    size_t tail_offset = (log->byte_count - tail_size) % RETAINED_BYTES;
    size_t size_before_wrap = MIN(tail_size, RETAINED_BYTES - tail_offset);
    write_bytes(log, log->tail + tail_offset, size_before_wrap);
    write_bytes(log, log->tail, tail_size - size_before_wrap);
    if (log->descriptor >= 0)
        close(log->descriptor);
    g_free(log->path);
    g_free(log);
}

/* The log file of an external command. It keeps the first and the last 256 KiB of the command's output. */
#pragma once

#include <stddef.h>

typedef struct CommandLog CommandLog;

/* Returns a log that appends to the file `path`. That and its directories are created at the first output, which is
   preceded by the command line `arguments` (borrowed) and the host name. */
CommandLog *command_log_open(const char *path, char *const *arguments);
/* Appends `size` bytes of output. */
void command_log_append(CommandLog *log, const char *bytes, size_t size);
/* Returns the number of bytes appended, including those that are not kept. */
size_t command_log_get_byte_count(const CommandLog *log);
/* Copies the last non-blank line to `line`, truncated to fit `capacity` bytes, with spaces for control characters. */
void command_log_copy_last_line(const CommandLog *log, char *line, size_t capacity);
/* Writes the end of the output, closes the file and frees `log`. If `requires_file`, the file is created even if there
   was no output. */
void command_log_close(CommandLog *log, bool requires_file);

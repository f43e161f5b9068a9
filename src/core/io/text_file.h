/* Reads a file, or standard input, as lines of valid UTF-8. Only the current line is kept in memory. */
#pragma once

#include "core/base/error.h"

constexpr size_t TEXT_FILE_MAX_LINE_BYTES = 16 << 20;

typedef struct TextFile TextFile;

/* Opens `path`; "-" is standard input. Rejects a directory, UTF-16, a compressed file and a spreadsheet, with a
   message that identifies the format. The caller frees `*file`. */
[[nodiscard]] Status text_file_open(const char *path, TextFile **file, Error *err);
/* Returns a file that reads a copy of `contents` and is called `name` in messages. The caller frees it. */
TextFile *text_file_new_from_string(const char *name, const char *contents);
void text_file_free(TextFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextFile, text_file_free)

/* Makes `file` decode a line that is not valid UTF-8 as Latin-1, for formats that are published in that encoding. */
void text_file_allow_latin1(TextFile *file);

/* Sets `*line` to the next line, without its terminator (LF, CR LF or CR) or byte-order mark, or to nullptr at the end
   of the file. The caller may modify the line, which is valid until the next read or peek. */
[[nodiscard]] Status text_file_read_line(TextFile *file, char **line, Error *err);
/* Sets `*bytes` and `*size` to the unread bytes, without validating or consuming them: at least `min_size`, unless the
   file ends first. They are NUL-terminated, and valid until the next read or peek. */
[[nodiscard]] Status text_file_peek_bytes(TextFile *file, size_t min_size, const char **bytes, size_t *size,
                                          Error *err);
/* Consumes `size` bytes that text_file_peek_bytes returned, and counts the line terminators among them. */
void text_file_skip_bytes(TextFile *file, size_t size);

/* Returns the name of `file` for messages: its path, or "standard input". The file owns the string. */
const char *text_file_get_name(const TextFile *file);
/* Returns the name that the file at `path` has in messages: `path` itself, or "standard input" for "-". */
const char *text_file_get_display_name(const char *path);
/* Returns the 1-based number of the line last read, or 0 before the first. */
size_t text_file_get_line_number(const TextFile *file);
/* Sets `err` to the error for invalid UTF-8 on line `line_number` of `file`, and returns STATUS_BAD_INPUT. */
[[nodiscard]] Status text_file_set_encoding_error(const TextFile *file, size_t line_number, Error *err);

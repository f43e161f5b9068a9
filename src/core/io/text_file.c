#include "core/io/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/io/utf8.h"

constexpr size_t READ_BYTES = 1 << 16;
constexpr size_t MAX_SIGNATURE_BYTES = 8;

struct TextFile {
    char *name;
    int descriptor; /* negative for a file in memory */
    GString *buffer;
    size_t read_offset; /* of the first unconsumed byte in `buffer` */
    size_t line_number;
    bool is_at_eof;
    GString *converted_line; /* nullptr unless Latin-1 is allowed */
};

static const struct {
    const char *signature, *message;
} UNSUPPORTED_SIGNATURES[] = {
    {"\xff\xfe", "the file is UTF-16; save it as UTF-8"},
    {"\xfe\xff", "the file is UTF-16; save it as UTF-8"},
    {"\x1f\x8b", "the file is compressed with gzip; decompress it first"},
    {"\3757zXZ", "the file is compressed with xz; decompress it first"},
    {"PK\3\4", "the file is a spreadsheet workbook or a zip archive; save it as UTF-8 CSV, or extract it"},
    {"\xd0\xcf\x11\xe0", "the file is a spreadsheet workbook; save it as UTF-8 CSV"},
};

static char *get_unread_bytes(const TextFile *file)
{
    return file->buffer->str + file->read_offset;
}

static size_t count_unread_bytes(const TextFile *file)
{
    return file->buffer->len - file->read_offset;
}

static Status read_block(TextFile *file, Error *err)
{
    GString *buffer = file->buffer;
    if (file->read_offset >= buffer->len / 2) { /* this threshold keeps the cost of compaction linear */
        g_string_erase(buffer, 0, (gssize)file->read_offset);
        file->read_offset = 0;
    }
    size_t old_size = buffer->len;
    g_string_set_size(buffer, old_size + READ_BYTES);
    ssize_t read_size = TEMP_FAILURE_RETRY(read(file->descriptor, buffer->str + old_size, READ_BYTES));
    g_string_truncate(buffer, old_size + (size_t)MAX(read_size, 0));
    file->is_at_eof = read_size <= 0;
    if (read_size < 0)
        return INPUT_ERROR(err, "%s: cannot read the file: %s", file->name, g_strerror(errno));
    return STATUS_OK;
}

Status text_file_peek_bytes(TextFile *file, size_t min_size, const char **bytes, size_t *size, Error *err)
{
    while (!file->is_at_eof && count_unread_bytes(file) < min_size)
        TRY(read_block(file, err));
    *bytes = get_unread_bytes(file);
    *size = count_unread_bytes(file);
    return STATUS_OK;
}

void text_file_skip_bytes(TextFile *file, size_t size)
{
    const char *bytes = get_unread_bytes(file);
    for (size_t i = 0; i < size; i++)
        file->line_number += bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n');
    file->read_offset += size;
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *text_file_get_display_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

Status text_file_open(const char *path, TextFile **file, Error *err)
{
    int descriptor =
        is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return INPUT_ERROR(err, "%s: cannot open the file: %s", path, g_strerror(errno));
    g_autoptr(TextFile) new_file = g_new(TextFile, 1);
    *new_file = (TextFile){
        .name = g_strdup(text_file_get_display_name(path)), .descriptor = descriptor, .buffer = g_string_new("")};

    const char *bytes;
    size_t size;
    TRY(text_file_peek_bytes(new_file, MAX_SIGNATURE_BYTES, &bytes, &size, err));
    for (size_t i = 0; i < G_N_ELEMENTS(UNSUPPORTED_SIGNATURES); i++)
        if (g_str_has_prefix(bytes, UNSUPPORTED_SIGNATURES[i].signature))
            return INPUT_ERROR(err, "%s: %s", new_file->name, UNSUPPORTED_SIGNATURES[i].message);
    if (utf8_has_byte_order_mark(bytes))
        text_file_skip_bytes(new_file, UTF8_BYTE_ORDER_MARK_SIZE);
    *file = g_steal_pointer(&new_file);
    return STATUS_OK;
}

TextFile *text_file_new_from_string(const char *name, const char *contents)
{
    TextFile *file = g_new(TextFile, 1);
    *file = (TextFile){.name = g_strdup(name), .descriptor = -1, .buffer = g_string_new(contents), .is_at_eof = true};
    return file;
}

void text_file_free(TextFile *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_string_free(file->buffer, true);
    if (file->converted_line)
        g_string_free(file->converted_line, true);
    g_free(file->name);
    g_free(file);
}

void text_file_allow_latin1(TextFile *file)
{
    if (!file->converted_line)
        file->converted_line = g_string_new("");
}

Status text_file_set_encoding_error(const TextFile *file, size_t line_number, Error *err)
{
    return INPUT_ERROR(err,
                       "%s:%zu: the text is not UTF-8 (it may be Windows-1252, Shift_JIS or UTF-16); save it as UTF-8, "
                       "or convert it with iconv",
                       file->name, line_number);
}

/* Reads until the buffer contains the next line, its terminator and one more byte, or the file ends. Sets `*length` to
   the length of the line, which also ends at a NUL. */
static Status buffer_next_line(TextFile *file, size_t *length, Error *err)
{
    for (*length = 0;;) {
        *length += strcspn(get_unread_bytes(file) + *length, "\r\n");
        if (*length > TEXT_FILE_MAX_LINE_BYTES)
            return INPUT_ERROR(err,
                               "%s:%zu: the line exceeds the limit of %zu MiB; check that this is the correct file",
                               file->name, file->line_number + 1, TEXT_FILE_MAX_LINE_BYTES >> 20);
        if (file->is_at_eof || *length + 1 < count_unread_bytes(file))
            return STATUS_OK;
        TRY(read_block(file, err));
    }
}

Status text_file_read_line(TextFile *file, char **line, Error *err)
{
    *line = nullptr;
    size_t length;
    TRY(buffer_next_line(file, &length, err));
    if (count_unread_bytes(file) == 0)
        return STATUS_OK;
    char *text = get_unread_bytes(file);
    bool has_terminator = length < count_unread_bytes(file);
    file->line_number++;
    if (has_terminator && text[length] == '\0')
        return text_file_set_encoding_error(file, file->line_number, err);
    file->read_offset += length + has_terminator + (text[length] == '\r' && text[length + 1] == '\n');
    text[length] = '\0';
    if (!g_utf8_validate_len(text, length, nullptr)) {
        if (!file->converted_line)
            return text_file_set_encoding_error(file, file->line_number, err);
        utf8_append_latin1(g_string_truncate(file->converted_line, 0), text, length);
        text = file->converted_line->str;
    }
    /* Concatenated files have byte-order marks after the first line too. */
    *line = utf8_has_byte_order_mark(text) ? text + UTF8_BYTE_ORDER_MARK_SIZE : text;
    return STATUS_OK;
}

const char *text_file_get_name(const TextFile *file)
{
    return file->name;
}

size_t text_file_get_line_number(const TextFile *file)
{
    return file->line_number;
}

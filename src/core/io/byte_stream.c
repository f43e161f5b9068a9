#include "core/io/byte_stream.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "core/io/utf8.h"

/* Small enough for the CPU cache. zlib reads directly into a buffer that is at least twice the size of its own. */
constexpr size_t READ_BYTES = 1 << 18;

Status byte_stream_open(const char *path, ByteStream **stream, Error *err)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return INPUT_ERROR(err, "%s: is a directory; specify a file", path);
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return INPUT_ERROR(err, "%s: %s; check the path", path, g_strerror(errno));
    gzbuffer(file, READ_BYTES / 8);
    char *buffer = g_malloc(1);
    *stream = g_new(ByteStream, 1);
    **stream = (ByteStream){.path = path, .next = buffer, .end = buffer, .buffer = buffer, .file = file};
    return STATUS_OK;
}

void byte_stream_free(ByteStream *stream)
{
    if (!stream)
        return;
    gzclose(stream->file);
    g_free(stream->buffer);
    g_free(stream);
}

static Status check_last_read(const ByteStream *stream, Error *err)
{
    int zlib_status;
    gzerror(stream->file, &zlib_status);
    if (zlib_status == Z_OK)
        return STATUS_OK;
    if (zlib_status == Z_ERRNO)
        return RUNTIME_ERROR(err, "%s: cannot read the file: %s", stream->path, g_strerror(errno));
    return INPUT_ERROR(err, "%s: the gzip file is %s; download or copy it again", stream->path,
                       zlib_status == Z_BUF_ERROR ? "truncated" : "corrupt");
}

Status byte_stream_fill_window(ByteStream *stream, size_t min_size, Error *err)
{
    size_t window_size = byte_stream_get_window_size(stream);
    if (window_size >= min_size || stream->is_at_eof)
        return STATUS_OK;
    memmove(stream->buffer, stream->next, window_size);
    size_t requested_size = MAX(min_size - window_size, READ_BYTES);
    if (window_size + requested_size > stream->capacity) {
        stream->capacity = window_size + requested_size;
        stream->buffer = g_realloc(stream->buffer, stream->capacity + 1);
    }
    size_t read_size = gzfread(stream->buffer + window_size, 1, requested_size, stream->file);
    stream->next = stream->buffer;
    stream->end = stream->buffer + window_size + read_size;
    stream->is_at_eof = read_size < requested_size;
    return check_last_read(stream, err);
}

void byte_stream_skip_byte_order_mark(ByteStream *stream)
{
    if (byte_stream_get_window_size(stream) >= UTF8_BYTE_ORDER_MARK_SIZE && utf8_has_byte_order_mark(stream->next))
        stream->next += UTF8_BYTE_ORDER_MARK_SIZE;
}

/* Reads the bytes of a file or pipe, gzip-compressed or not, through a sliding window. */
#pragma once

#include "core/base/error.h"

typedef struct ByteStream {
    const char *path;
    char *next, *end; /* the window; the caller advances `next`, and may write up to and including `*end` */
    bool is_at_eof;   /* no bytes follow the window */

    /* Private. */
    char *buffer;
    size_t capacity;
    struct gzFile_s *file;
} ByteStream;

/* Opens `path`, which must outlive the stream, with an empty window. The caller frees `*stream`. */
[[nodiscard]] Status byte_stream_open(const char *path, ByteStream **stream, Error *err);
void byte_stream_free(ByteStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ByteStream, byte_stream_free)

/* Extends the window to at least `min_size` bytes, or to the end of the file. Invalidates pointers into it. */
[[nodiscard]] Status byte_stream_fill_window(ByteStream *stream, size_t min_size, Error *err);
/* Advances past a UTF-8 byte-order mark at the start of the window, if there is one. */
void byte_stream_skip_byte_order_mark(ByteStream *stream);

/* Returns the number of bytes in the window. */
static inline size_t byte_stream_get_window_size(const ByteStream *stream)
{
    return (size_t)(stream->end - stream->next);
}

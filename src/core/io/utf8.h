/* Operations on UTF-8 strings that the file readers share. */
#pragma once

#include <glib.h>

constexpr size_t UTF8_BYTE_ORDER_MARK_SIZE = 3;

/* Returns whether `text`, which is NUL-terminated or has at least three bytes, starts with a byte-order mark. */
static inline bool utf8_has_byte_order_mark(const char *text)
{
    return text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf';
}

/* Converts `size` Latin-1 bytes to UTF-8 and appends them to `output`. */
void utf8_append_latin1(GString *output, const char *bytes, size_t size);
/* Removes whitespace, including no-break spaces, from both ends of `text`, which is valid UTF-8 and is modified.
   Returns the new start, a pointer into `text`. */
char *utf8_trim(char *text);
/* Splits `line` by overwriting each `separator` with a NUL, and replaces the contents of `fields` with pointers
   (char *) into `line`. */
void utf8_split_fields(char *line, char separator, GPtrArray *fields);
/* Returns a copy of the next non-empty line at `*cursor`, with invalid UTF-8 replaced, and advances `*cursor` to the
   end of that line. Returns nullptr if there is none. The caller frees the result with g_free. */
char *utf8_copy_next_line(const char **cursor);

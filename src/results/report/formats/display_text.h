/* Text as it appears on a screen or a page: sanitising, width and line-break positions. */
#pragma once

#include <stddef.h>

/* Returns a copy of `text` in valid UTF-8, with each control character replaced by a space. Free it with g_free. */
char *display_text_sanitise(const char *text);
/* Returns the width, in terminal columns, of the valid UTF-8 `text` up to `end` (nullptr for all of it). */
size_t display_text_get_width(const char *text, const char *end);
/* Returns the first position after the start of the first word of `text` where a line may break: before a space, or
   after a comma, colon or semicolon that no digit follows. */
const char *display_text_find_word_end(const char *text);

/* Reads a sequence of JSON values: one per line, spanning several lines, or the elements of a top-level array.

   Values are jansson's. Its accessors (json_is_array, json_array_size, json_array_get, json_string_value) accept
   nullptr or a value of another type, and then return false, 0 or nullptr. Strings are valid UTF-8. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "core/io/text_file.h"

typedef struct JsonReader JsonReader;

/* Returns a reader that starts at the current position of `file`, which must outlive it. The caller frees it. */
JsonReader *json_reader_new(TextFile *file);
void json_reader_free(JsonReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonReader, json_reader_free)

/* Sets `*value` to the next value, which is valid until the next call, or to nullptr at the end of the file. A
   top-level array is returned one element at a time. A value is limited to TEXT_FILE_MAX_LINE_BYTES and to jansson's
   nesting depth of 2,048. */
[[nodiscard]] Status json_reader_read_value(JsonReader *reader, const json_t **value, Error *err);
/* Returns the 1-based number of the line on which the value last read starts. */
size_t json_reader_get_line_number(const JsonReader *reader);

/* Returns the member `key` of `object`, matched case-insensitively if there is no exact match. Returns nullptr if
   there is none, or if `object` is nullptr or not an object. */
const json_t *json_find_member(const json_t *object, const char *key);
/* Returns whether `value` is nullptr or JSON null. */
bool json_is_absent(const json_t *value);
/* If `value` is an integer, or a real with an integer value, sets `*integer` to it and returns true. */
[[nodiscard]] bool json_get_integer(const json_t *value, int64_t *integer);

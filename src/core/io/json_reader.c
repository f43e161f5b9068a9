#include "core/io/json_reader.h"

#include <string.h>

#include "core/io/utf8.h"

struct JsonReader {
    TextFile *file;
    json_t *value;
    size_t line_number;
    bool is_in_array;

    /* The state of supply_bytes, for the value being parsed. */
    size_t supplied_byte_count;
    Status read_status;
    Error *err;
};

JsonReader *json_reader_new(TextFile *file)
{
    JsonReader *reader = g_new0(JsonReader, 1);
    reader->file = file;
    return reader;
}

void json_reader_free(JsonReader *reader)
{
    if (reader)
        json_decref(reader->value);
    g_free(reader);
}

/* The input callback of jansson. It reads past the end of a value, so the bytes are only peeked here, and are consumed
   when the size of the value is known. */
static size_t supply_bytes(void *buffer, size_t capacity, void *context)
{
    JsonReader *reader = context;
    size_t offset = reader->supplied_byte_count, size = 0;
    const char *bytes = nullptr;
    if (offset > TEXT_FILE_MAX_LINE_BYTES)
        reader->read_status =
            INPUT_ERROR(reader->err, "%s:%zu: the JSON value exceeds the limit of %zu MiB; write one record per line",
                        text_file_get_name(reader->file), reader->line_number, TEXT_FILE_MAX_LINE_BYTES >> 20);
    else
        reader->read_status = text_file_peek_bytes(reader->file, offset + capacity, &bytes, &size, reader->err);
    if (reader->read_status != STATUS_OK)
        return (size_t)-1;
    size = MIN(capacity, size - offset);
    memcpy(buffer, bytes + offset, size);
    reader->supplied_byte_count += size;
    return size;
}

/* Skips whitespace, byte-order marks, and the brackets and commas of a top-level array. */
static Status skip_to_value(JsonReader *reader, bool *has_value, Error *err)
{
    for (;;) {
        const char *bytes;
        size_t size;
        TRY(text_file_peek_bytes(reader->file, UTF8_BYTE_ORDER_MARK_SIZE, &bytes, &size, err));
        *has_value = size > 0;
        bool is_bracket = *bytes == (reader->is_in_array ? ']' : '[');
        bool is_separator = g_ascii_isspace(*bytes) || (reader->is_in_array && *bytes == ',');
        bool is_byte_order_mark = utf8_has_byte_order_mark(bytes);
        if (!is_bracket && !is_separator && !is_byte_order_mark)
            return STATUS_OK;
        reader->is_in_array ^= is_bracket;
        text_file_skip_bytes(reader->file, is_byte_order_mark ? UTF8_BYTE_ORDER_MARK_SIZE : 1);
    }
}

static Status set_syntax_error(JsonReader *reader, const json_error_t *json_error, Error *err)
{
    const char *file_name = text_file_get_name(reader->file);
    text_file_skip_bytes(reader->file, MIN((size_t)MAX(json_error->position - 1, 0), reader->supplied_byte_count));
    size_t line_number = text_file_get_line_number(reader->file) + 1;
    if (json_error_code(json_error) == json_error_invalid_utf8)
        return text_file_set_encoding_error(reader->file, line_number, err);
    if (json_error_code(json_error) == json_error_stack_overflow)
        return INPUT_ERROR(err,
                           "%s:%zu: the JSON nesting depth exceeds the limit of 2048; check that this is the correct "
                           "file",
                           file_name, line_number);
    g_autofree char *cause = g_utf8_make_valid(json_error->text, -1);
    return INPUT_ERROR(err, "%s:%zu: invalid JSON: %s; fix the record that starts on line %zu", file_name, line_number,
                       cause, reader->line_number);
}

Status json_reader_read_value(JsonReader *reader, const json_t **value, Error *err)
{
    *value = nullptr;
    json_decref(g_steal_pointer(&reader->value));
    bool has_value;
    TRY(skip_to_value(reader, &has_value, err));
    reader->line_number = text_file_get_line_number(reader->file) + 1;
    if (!has_value && reader->is_in_array)
        return INPUT_ERROR(err, "%s:%zu: the JSON array is not closed, so the file is truncated; copy it again",
                           text_file_get_name(reader->file), reader->line_number);
    if (!has_value)
        return STATUS_OK;

    reader->supplied_byte_count = 0;
    reader->err = err;
    json_error_t json_error;
    size_t flags = JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY | JSON_REJECT_DUPLICATES;
    reader->value = json_load_callback(supply_bytes, reader, flags, &json_error);
    TRY(reader->read_status);
    if (!reader->value)
        return set_syntax_error(reader, &json_error, err);
    text_file_skip_bytes(reader->file, (size_t)json_error.position); /* on success, the size of the value */
    *value = reader->value;
    return STATUS_OK;
}

size_t json_reader_get_line_number(const JsonReader *reader)
{
    return reader->line_number;
}

const json_t *json_find_member(const json_t *object, const char *key)
{
    json_t *member = json_object_get(object, key);
    if (member)
        return member;
    const char *member_key;
    json_object_foreach((json_t *)object, member_key, member)
    {
        if (g_ascii_strcasecmp(member_key, key) == 0)
            return member;
    }
    return nullptr;
}

bool json_is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

bool json_get_integer(const json_t *value, int64_t *integer)
{
    double real = json_real_value(value); /* pandas writes 12 as 12.0 */
    bool is_integral_real = json_is_real(value) && real > -0x1p53 && real < 0x1p53 && real == (double)(int64_t)real;
    *integer = is_integral_real ? (int64_t)real : json_integer_value(value);
    return is_integral_real || json_is_integer(value);
}

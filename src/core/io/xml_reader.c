#include "core/io/xml_reader.h"

#include <expat.h>
#include <string.h>

constexpr size_t MAX_DEPTH = 100;
constexpr size_t MAX_TOKEN_BYTES = 1 << 20; /* of one tag, or of the text of one element */

typedef struct XmlReader {
    XML_Parser parser;
    const XmlVisitor *visitor;
    void *context;
    GString *text;
    size_t depth;
    size_t text_depth;          /* of the open text element; 0 outside one */
    size_t supplied_byte_count; /* passed to expat so far */
    Status status;              /* of the last callback */
    Error *err;
} XmlReader;

static void set_callback_status(XmlReader *reader, Status status)
{
    reader->status = status;
    if (status != STATUS_OK)
        XML_StopParser(reader->parser, false);
}

static void on_character_data(void *user_data, const char *text, int length)
{
    XmlReader *reader = user_data;
    if (reader->status == STATUS_OK && g_string_append_len(reader->text, text, length)->len > MAX_TOKEN_BYTES)
        set_callback_status(
            reader, INPUT_ERROR(reader->err, "the text of an element exceeds the limit of %zu bytes", MAX_TOKEN_BYTES));
}

static void on_start_tag(void *user_data, const char *name, const char **attributes)
{
    XmlReader *reader = user_data;
    const XmlVisitor *visitor = reader->visitor;
    if (++reader->depth > MAX_DEPTH) {
        set_callback_status(reader,
                            INPUT_ERROR(reader->err, "the element nesting depth exceeds the limit of %zu", MAX_DEPTH));
        return;
    }
    if (!reader->text_depth && visitor->text_element_name && strcmp(name, visitor->text_element_name) == 0) {
        reader->text_depth = reader->depth;
        g_string_truncate(reader->text, 0);
        XML_SetCharacterDataHandler(reader->parser, on_character_data);
    }
    set_callback_status(reader, visitor->on_element(reader->context, name, attributes, reader->err));
}

static void on_end_tag(void *user_data, const char *)
{
    XmlReader *reader = user_data;
    if (reader->depth-- != reader->text_depth || reader->status != STATUS_OK)
        return;
    reader->text_depth = 0;
    XML_SetCharacterDataHandler(reader->parser, nullptr);
    set_callback_status(reader, reader->visitor->on_text(reader->context, reader->text->str, reader->err));
}

/* Parses and consumes the window of `stream`. */
static Status parse_window(XmlReader *reader, ByteStream *stream)
{
    size_t window_size = byte_stream_get_window_size(stream);
    bool is_parsed = XML_Parse(reader->parser, stream->next, (int)window_size, stream->is_at_eof) == XML_STATUS_OK;
    reader->supplied_byte_count += window_size;
    stream->next = stream->end;
    TRY(reader->status);
    if (!is_parsed)
        return INPUT_ERROR(reader->err, "the XML is malformed or truncated (%s); use the original file",
                           XML_ErrorString(XML_GetErrorCode(reader->parser)));
    XML_Index parsed_byte_count = XML_GetCurrentByteIndex(reader->parser);
    if (!stream->is_at_eof && reader->supplied_byte_count - (size_t)MAX(parsed_byte_count, 0) > MAX_TOKEN_BYTES)
        return INPUT_ERROR(reader->err, "a tag exceeds the limit of %zu bytes", MAX_TOKEN_BYTES);
    return STATUS_OK;
}

static Status parse_stream(XmlReader *reader, ByteStream *stream)
{
    do {
        TRY(byte_stream_fill_window(stream, 1, reader->err));
        Status status = parse_window(reader, stream);
        if (status != STATUS_OK) {
            error_add_prefix(reader->err, "%s:%lu: ", stream->path, XML_GetCurrentLineNumber(reader->parser));
            return status;
        }
    } while (!stream->is_at_eof);
    return STATUS_OK;
}

Status xml_read_stream(ByteStream *stream, const XmlVisitor *visitor, void *context, Error *err)
{
    g_autoptr(GString) text = g_string_new("");
    XmlReader reader = {
        .parser = XML_ParserCreate(nullptr), .visitor = visitor, .context = context, .text = text, .err = err};
    if (!reader.parser)
        return RUNTIME_ERROR(err, "%s: cannot create an XML parser: out of memory", stream->path);
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start_tag, on_end_tag);
    Status status = parse_stream(&reader, stream);
    XML_ParserFree(reader.parser);
    return status;
}

Status xml_read_file(const char *path, const XmlVisitor *visitor, void *context, Error *err)
{
    g_autoptr(ByteStream) stream = nullptr;
    TRY(byte_stream_open(path, &stream, err));
    return xml_read_stream(stream, visitor, context, err);
}

const char *xml_find_attribute(XmlAttributes attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return nullptr;
}

Status xml_require_attribute(XmlAttributes attributes, const char *name, const char **value, Error *err)
{
    *value = xml_find_attribute(attributes, name);
    if (!*value || !**value)
        return INPUT_ERROR(err, "the element has no \"%s\" attribute; use the original file", name);
    return STATUS_OK;
}

Status xml_require_integer_attribute(XmlAttributes attributes, const char *name, uint32_t *value, Error *err)
{
    const char *text;
    TRY(xml_require_attribute(attributes, name, &text, err));
    guint64 integer;
    if (!g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &integer, nullptr))
        return INPUT_ERROR(err, "%s=\"%s\" is not an integer from 0 to %d; use the original file", name, text,
                           INT32_MAX);
    *value = (uint32_t)integer;
    return STATUS_OK;
}

/* Parses an XML file, gzip-compressed or not, with callbacks and without building a tree. */
#pragma once

#include <stdint.h>

#include "core/io/byte_stream.h"

/* Alternating names and values, nullptr-terminated. */
typedef const char *const *XmlAttributes;

/* A callback that fails stops the parser, which prefixes the message with the file name and line number. */
typedef struct XmlVisitor {
    /* Called for each start tag. */
    Status (*on_element)(void *context, const char *name, XmlAttributes attributes, Error *err);
    /* The name of the elements whose character data is passed to on_text; nullptr for none. */
    const char *text_element_name;
    Status (*on_text)(void *context, const char *text, Error *err);
} XmlVisitor;

/* Parses the file at `path`, and passes `context` to each callback of `visitor`. */
[[nodiscard]] Status xml_read_file(const char *path, const XmlVisitor *visitor, void *context, Error *err);
/* Like xml_read_file, from the current position of `stream`. */
[[nodiscard]] Status xml_read_stream(ByteStream *stream, const XmlVisitor *visitor, void *context, Error *err);

/* Returns the value of the attribute `name`, or nullptr. It is valid until the callback returns. */
const char *xml_find_attribute(XmlAttributes attributes, const char *name);
/* Sets `*value` to the attribute `name`. Rejects one that is missing or empty. */
[[nodiscard]] Status xml_require_attribute(XmlAttributes attributes, const char *name, const char **value, Error *err);
/* Like xml_require_attribute, for an integer from 0 to INT32_MAX. */
[[nodiscard]] Status xml_require_integer_attribute(XmlAttributes attributes, const char *name, uint32_t *value,
                                                   Error *err);

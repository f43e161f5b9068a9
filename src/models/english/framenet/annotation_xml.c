/* Reads FrameNet's full-text XML, and SEMAFOR's XML, into an AnnotatedText. */
#include <string.h>

#include "core/io/xml_reader.h"
#include "models/english/framenet/annotated_text.h"

typedef enum AnnotationLayer : uint8_t { LAYER_OTHER, LAYER_TARGET, LAYER_POS_TAGS } AnnotationLayer;

typedef struct AnnotationXmlReader {
    AnnotatedText *text;
    AnnotatedSentence *sentence;        /* nullptr until the <text> of the current <sentence> is read */
    GArray *character_offsets;          /* of uint32_t: the byte offset of each character of it, and of its end */
    const char *frame_name, *unit_name; /* of the current <annotationSet>; either may be nullptr */
    bool has_target;                    /* that set has added a target, which is the last of the sentence */
    AnnotationLayer layer;
} AnnotationXmlReader;

static Status on_sentence_text(void *context, const char *text, Error *)
{
    AnnotationXmlReader *reader = context;
    reader->sentence = annotated_text_add_sentence(reader->text, text);
    reader->has_target = false;
    g_array_set_size(reader->character_offsets, g_utf8_strlen(text, -1) + 1);
    const char *character = text;
    for (size_t i = 0; i < reader->character_offsets->len; i++, character = g_utf8_next_char(character))
        g_array_index(reader->character_offsets, uint32_t, i) = (uint32_t)(character - text);
    return STATUS_OK;
}

/* Returns a copy of the attribute `name` that the AnnotatedText owns, or nullptr if it is missing. */
static const char *copy_attribute(const AnnotationXmlReader *reader, XmlAttributes attributes, const char *name)
{
    const char *value = xml_find_attribute(attributes, name);
    return value ? g_string_chunk_insert_const(reader->text->strings, value) : nullptr;
}

/* The file's offsets count characters, and `end` is inclusive. Some in FrameNet exceed their sentence, and are
   clamped. */
static Status read_span(const AnnotationXmlReader *reader, XmlAttributes attributes, SpanAnnotation *annotation,
                        Error *err)
{
    const GArray *offsets = reader->character_offsets;
    uint32_t first_index, last_index, character_count = offsets->len - 1;
    TRY(xml_require_integer_attribute(attributes, "start", &first_index, err));
    TRY(xml_require_integer_attribute(attributes, "end", &last_index, err));
    annotation->start = g_array_index(offsets, uint32_t, MIN(first_index, character_count));
    annotation->end = g_array_index(offsets, uint32_t, MIN(MAX(first_index, last_index) + 1, character_count));
    return STATUS_OK;
}

static Status add_label(AnnotationXmlReader *reader, XmlAttributes attributes, Error *err)
{
    if (!reader->sentence)
        return INPUT_ERROR(err, "<label> precedes the <text> of its sentence; use the unmodified file");
    SpanAnnotation annotation = {.label = reader->frame_name, .unit_name = reader->unit_name};
    TRY(read_span(reader, attributes, &annotation, err));
    GArray *targets = reader->sentence->targets;
    if (reader->layer == LAYER_POS_TAGS) {
        annotation.label = copy_attribute(reader, attributes, "name");
        if (annotation.label)
            g_array_append_val(reader->sentence->pos_tags, annotation);
    } else if (reader->has_target) {
        SpanAnnotation *target = &g_array_index(targets, SpanAnnotation, targets->len - 1);
        target->start = MIN(target->start, annotation.start);
        target->end = MAX(target->end, annotation.end);
    } else if (annotation.label) {
        reader->has_target = true;
        TRY(annotated_text_add_target(reader->text, annotation, err));
    }
    return STATUS_OK;
}

static AnnotationLayer parse_layer(const char *name)
{
    if (g_strcmp0(name, "Target") == 0)
        return LAYER_TARGET;
    return g_strcmp0(name, "PENN") == 0 ? LAYER_POS_TAGS : LAYER_OTHER;
}

static Status on_element(void *context, const char *element, XmlAttributes attributes, Error *err)
{
    AnnotationXmlReader *reader = context;
    if (strcmp(element, "label") == 0) {
        if (reader->layer != LAYER_OTHER && xml_find_attribute(attributes, "start"))
            return add_label(reader, attributes, err);
    } else if (strcmp(element, "layer") == 0) {
        reader->layer = parse_layer(xml_find_attribute(attributes, "name"));
    } else if (strcmp(element, "annotationSet") == 0) {
        reader->frame_name = copy_attribute(reader, attributes, "frameName");
        reader->unit_name = copy_attribute(reader, attributes, "luName");
        reader->has_target = false;
    } else if (strcmp(element, "sentence") == 0) {
        reader->sentence = nullptr;
    }
    return STATUS_OK;
}

Status annotated_text_read_xml(AnnotatedText *text, const char *path, Error *err)
{
    g_autoptr(GArray) character_offsets = g_array_new(false, false, sizeof(uint32_t));
    XmlVisitor visitor = {.on_element = on_element, .text_element_name = "text", .on_text = on_sentence_text};
    return xml_read_file(path, &visitor, &(AnnotationXmlReader){.text = text, .character_offsets = character_offsets},
                         err);
}

#include "models/english/framenet/framenet.h"

#include <string.h>

#include "core/base/string_util.h"

static const char *const GRAPH_RELATION_NAMES[FRAMENET_GRAPH_RELATION_COUNT] = {
    "Causative_of", "Inchoative_of", "Inheritance", "Perspective_on", "Precedes", "Subframe", "Using",
};

Status framenet_require_path(const char *directory, const char *name, char **path, Error *err)
{
    *path = g_build_filename(directory, name, nullptr);
    if (g_file_test(*path, G_FILE_TEST_EXISTS))
        return STATUS_OK;
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR))
        return INPUT_ERROR(err, "%s: no such directory; specify an unpacked FrameNet release (`make data` fetches one)",
                           directory);
    return INPUT_ERROR(
        err, "%s: directory contains no %s; specify the top-level directory of a complete FrameNet 1.5 or 1.7 release",
        directory, name);
}

static Status require_frame_attribute(const Vocabulary *frames, XmlAttributes attributes, const char *attribute_name,
                                      uint32_t *frame_index, Error *err)
{
    const char *frame_name;
    TRY(xml_require_attribute(attributes, attribute_name, &frame_name, err));
    *frame_index = vocabulary_find_word(frames, frame_name);
    if (*frame_index == VOCABULARY_ABSENT)
        return INPUT_ERROR(err, "frame \"%s\" is not in frameIndex.xml; use both files from the same release",
                           frame_name);
    return STATUS_OK;
}

Status framenet_require_frame_attribute(const FrameNet *framenet, XmlAttributes attributes, const char *attribute_name,
                                        uint32_t *frame_index, Error *err)
{
    return require_frame_attribute(framenet->frames, attributes, attribute_name, frame_index, err);
}

static Status on_frame_index_element(void *frame_names, const char *element, XmlAttributes attributes, Error *err)
{
    if (strcmp(element, "frame") != 0)
        return STATUS_OK;
    const char *name;
    TRY(xml_require_attribute(attributes, "name", &name, err));
    if (strpbrk(name, " \t\r\n"))
        return INPUT_ERROR(err, "frame name \"%s\" contains whitespace; join its words with \"_\"", name);
    g_ptr_array_add(frame_names, g_strdup(name));
    return STATUS_OK;
}

static Status read_frames(const char *directory, Vocabulary *frames, Error *err)
{
    g_autofree char *path = nullptr;
    g_autoptr(GPtrArray) frame_names = g_ptr_array_new_with_free_func(g_free);
    TRY(framenet_require_path(directory, "frameIndex.xml", &path, err));
    TRY(xml_read_file(path, &(XmlVisitor){.on_element = on_frame_index_element}, frame_names, err));
    if (frame_names->len == 0)
        return INPUT_ERROR(err, "%s: no <frame> element; use the file from a FrameNet release", path);
    g_ptr_array_sort(frame_names, string_compare_indirect);
    for (size_t i = 0; i < frame_names->len; i++)
        vocabulary_add_word(frames, frame_names->pdata[i]);
    return STATUS_OK;
}

typedef struct FrameRelationReader {
    const Vocabulary *frames;
    Vocabulary *relations;
    GArray *triples;
    uint32_t relation_index; /* of the enclosing <frameRelationType>; VOCABULARY_ABSENT before the first */
} FrameRelationReader;

static Status on_relation_element(void *context, const char *element, XmlAttributes attributes, Error *err)
{
    FrameRelationReader *reader = context;
    if (strcmp(element, "frameRelationType") == 0) {
        const char *name;
        TRY(xml_require_attribute(attributes, "name", &name, err));
        reader->relation_index = vocabulary_add_word(reader->relations, name);
    } else if (strcmp(element, "frameRelation") == 0) {
        FrameTriple triple = {.relation = reader->relation_index};
        if (triple.relation == VOCABULARY_ABSENT)
            return INPUT_ERROR(err, "<frameRelation> is not inside a <frameRelationType>; move it into one");
        TRY(require_frame_attribute(reader->frames, attributes, "superFrameName", &triple.parent, err));
        TRY(require_frame_attribute(reader->frames, attributes, "subFrameName", &triple.child, err));
        g_array_append_val(reader->triples, triple);
    }
    return STATUS_OK;
}

/* Ties are ordered by parent, then by child. */
static int compare_by_relation(const void *left, const void *right)
{
    const FrameTriple *a = left, *b = right;
    if (a->relation != b->relation)
        return a->relation < b->relation ? -1 : 1;
    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    return (a->child > b->child) - (a->child < b->child);
}

static Status read_relations(const char *directory, FrameRelationReader *reader, Error *err)
{
    for (size_t i = 0; i < FRAMENET_GRAPH_RELATION_COUNT; i++)
        vocabulary_add_word(reader->relations, GRAPH_RELATION_NAMES[i]);
    g_autofree char *path = nullptr;
    TRY(framenet_require_path(directory, "frRelation.xml", &path, err));
    TRY(xml_read_file(path, &(XmlVisitor){.on_element = on_relation_element}, reader, err));
    g_array_sort(reader->triples, compare_by_relation);
    return STATUS_OK;
}

Status framenet_read(const char *directory, FrameNet **framenet, Error *err)
{
    g_autoptr(Vocabulary) frames = vocabulary_new();
    g_autoptr(Vocabulary) relations = vocabulary_new();
    g_autoptr(GArray) triples = g_array_new(false, false, sizeof(FrameTriple));
    TRY(read_frames(directory, frames, err));
    TRY(read_relations(directory, &(FrameRelationReader){frames, relations, triples, VOCABULARY_ABSENT}, err));
    size_t triple_count = triples->len;
    *framenet = framenet_new(g_steal_pointer(&frames), g_steal_pointer(&relations), g_array_steal(triples, nullptr),
                             triple_count);
    return STATUS_OK;
}

FrameNet *framenet_new(Vocabulary *frames, Vocabulary *relations, FrameTriple *triples, size_t triple_count)
{
    size_t graph_triple_count = 0;
    while (graph_triple_count < triple_count && triples[graph_triple_count].relation < FRAMENET_GRAPH_RELATION_COUNT)
        graph_triple_count++;
    FrameNet *framenet = g_new(FrameNet, 1);
    *framenet = (FrameNet){frames, relations, triples, triple_count, graph_triple_count};
    return framenet;
}

void framenet_free(FrameNet *framenet)
{
    if (!framenet)
        return;
    vocabulary_free(framenet->frames);
    vocabulary_free(framenet->relations);
    g_free(framenet->triples);
    g_free(framenet);
}

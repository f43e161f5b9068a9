/* The frames of a FrameNet release and the relations between them. */
#pragma once

#include "core/base/error.h"
#include "core/base/vocabulary.h"
#include "core/io/xml_reader.h"

/* One edge of the frame graph. `parent` and `child` index FrameNet.frames; `relation` indexes FrameNet.relations.
   Results files store the triples as a (triple_count, 3) array in this field order. */
typedef struct FrameTriple {
    uint32_t parent, relation, child;
} FrameTriple;

/* The relations that TransE is trained on, as in the frames paper. They have the first indices, in alphabetical order
   from Causative_of to Using. */
constexpr size_t FRAMENET_GRAPH_RELATION_COUNT = 7;

/* Owns all of its members. */
typedef struct FrameNet {
    Vocabulary *frames;    /* sorted by bytes */
    Vocabulary *relations; /* the graph relations, then the other relations of the release */
    FrameTriple *triples;  /* sorted by relation, parent, child */
    size_t triple_count;
    size_t graph_triple_count; /* the leading triples, whose relations are the graph relations */
} FrameNet;

/* Reads frameIndex.xml and frRelation.xml of the release in `directory`. The caller frees `*framenet`. */
[[nodiscard]] Status framenet_read(const char *directory, FrameNet **framenet, Error *err);
/* Takes ownership of `frames`, `relations` and `triples` (allocated with g_malloc and sorted as in FrameNet), and
   computes graph_triple_count. */
FrameNet *framenet_new(Vocabulary *frames, Vocabulary *relations, FrameTriple *triples, size_t triple_count);
void framenet_free(FrameNet *framenet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameNet, framenet_free)

/* Sets `*path` to the file or directory `name` of the release in `directory`, and returns an input error if it does
   not exist. The caller frees `*path` with g_free in either case. */
[[nodiscard]] Status framenet_require_path(const char *directory, const char *name, char **path, Error *err);
/* Sets `*frame_index` to the frame that the XML attribute `attribute_name` specifies. Returns an input error if the
   attribute is missing or the frame is not in `framenet`. */
[[nodiscard]] Status framenet_require_frame_attribute(const FrameNet *framenet, XmlAttributes attributes,
                                                      const char *attribute_name, uint32_t *frame_index, Error *err);

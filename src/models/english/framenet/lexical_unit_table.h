/* The lexical units of a FrameNet release: the words that evoke each frame. */
#pragma once

#include "models/english/framenet/framenet.h"

/* The table owns the strings. */
typedef struct LexicalUnit {
    const char *name;       /* as written in the release: "abide (by).v" */
    const char *lemma;      /* the name without bracketed text: "abide"; words are joined by single spaces */
    const char *pos_tag;    /* part of speech: "v" */
    uint32_t frame_index;   /* in FrameNet.frames */
    uint32_t example_count; /* sentences annotated with the unit, according to the release */
    uint32_t id;            /* increases with the date on which the unit was added; 0 if the release has none */
} LexicalUnit;

typedef struct LexicalUnitTable {
    LexicalUnit *units; /* sorted by frame, then name; a lemma can occur twice in a frame, as a noun and as a verb */
    size_t unit_count;
    GStringChunk *strings;
} LexicalUnitTable;

/* Reads luIndex.xml of the release in `directory`, whose frames are `framenet`. The caller frees `*table`. */
[[nodiscard]] Status lexical_unit_table_read(const char *directory, const FrameNet *framenet, LexicalUnitTable **table,
                                             Error *err);
void lexical_unit_table_free(LexicalUnitTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LexicalUnitTable, lexical_unit_table_free)

/* Returns the first of the `*unit_count` consecutive units of frame `frame_index`. */
const LexicalUnit *lexical_unit_table_get_frame_units(const LexicalUnitTable *table, uint32_t frame_index,
                                                      size_t *unit_count);

/* Measures whether the lexical units of a frame are nearest neighbours of each other in a file of word vectors. */
#pragma once

#include "models/english/framenet/lexical_unit_table.h"

/* A distinct lemma of a frame's lexical units. */
typedef struct FrameWord {
    char *word;      /* with "_" in place of spaces */
    bool has_vector; /* as written or in lower case */
    size_t rank;     /* among the query's neighbours, from 1; 0 if it is not one of them */
    double cosine;   /* with the query; NaN without a vector */
} FrameWord;

typedef struct WordNeighbour {
    char *word;
    float cosine; /* with the query */
} WordNeighbour;

/* Owns its strings and arrays. */
typedef struct FrameNeighbourhood {
    uint32_t frame_index;
    char *query;        /* the word whose neighbours are found; nullptr if no word of the frame has a vector */
    GArray *words;      /* of FrameWord, excluding the query */
    GArray *neighbours; /* of WordNeighbour: the nearest in the complete file, nearest first, excluding the query */
} FrameNeighbourhood;

typedef struct NeighbourSearchOptions {
    const char *vectors_path;
    const FrameNet *framenet;
    const LexicalUnitTable *units;
    uint32_t frame_index; /* VOCABULARY_ABSENT for all frames */
    /* nullptr selects the word that has the frame's name, or else its unit with the most annotated examples. */
    const char *query;
    size_t neighbour_count;
} NeighbourSearchOptions;

/* Sets `*neighbourhoods` to a new array with a FrameNeighbourhood for each selected frame, and `*vector_count` to the
   number of entries in the file. The file is streamed twice, and not loaded into memory. */
[[nodiscard]] Status frame_neighbourhoods_find(const NeighbourSearchOptions *options, GArray **neighbourhoods,
                                               size_t *vector_count, Error *err);

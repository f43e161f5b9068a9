/* The binary graph in which the words of a span are composed.

   The words of a bunsetsu are composed from left to right. A head is composed with its dependents one at a time,
   nearest first; each dependent has already been composed with its own. Each dependent of the root is also composed
   with the root bunsetsu alone, which gives the predicate-argument nodes. Sentences are composed from left to right.
   The left child is always the earlier text. */
#pragma once

#include "models/japanese/syntax/packed_trees.h"

typedef struct CompositionNode {
    uint32_t height; /* 0 for a leaf */
    union {
        uint32_t word_id;    /* of a leaf */
        uint32_t left_index; /* of an internal node; children precede their parents */
    };
    uint32_t right_index;
} CompositionNode;

typedef enum SyntacticUnit : uint8_t {
    SYNTACTIC_UNIT_WORD,
    SYNTACTIC_UNIT_BUNSETSU,
    SYNTACTIC_UNIT_PREDICATE_ARGUMENT,
    SYNTACTIC_UNIT_SENTENCE,
    SYNTACTIC_UNIT_COUNT,
} SyntacticUnit;

/* The graphs of any number of spans. */
typedef struct Composition {
    GArray *nodes;                            /* CompositionNode */
    GArray *unit_nodes[SYNTACTIC_UNIT_COUNT]; /* uint32_t: the node indices of each kind of unit, in text order */
    GArray *pending_subtrees;                 /* a stack that is empty between calls */
} Composition;

/* Returns an empty composition, which the caller frees. */
Composition *composition_new();
void composition_free(Composition *composition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Composition, composition_free)
/* Removes all nodes from `composition`, and keeps its buffers. */
void composition_clear(Composition *composition);

/* Adds the graph of `span`, which must not be empty. Returns the index of the node that covers all of it. */
uint32_t composition_add_span(Composition *composition, TreeSpan span);

/* The pointer is valid until a span is added. */
static inline const CompositionNode *composition_get_node(const Composition *composition, size_t node_index)
{
    return &g_array_index(composition->nodes, CompositionNode, node_index);
}

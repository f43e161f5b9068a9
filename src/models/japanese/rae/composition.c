#include "models/japanese/rae/composition.h"

/* A bunsetsu composed with all its dependents, whose own head comes later in the sentence. */
typedef struct PendingSubtree {
    uint32_t node_index;
    size_t head_index; /* a bunsetsu index */
} PendingSubtree;

Composition *composition_new()
{
    Composition *composition = g_new(Composition, 1);
    composition->nodes = g_array_new(false, false, sizeof(CompositionNode));
    composition->pending_subtrees = g_array_new(false, false, sizeof(PendingSubtree));
    for (size_t unit = 0; unit < SYNTACTIC_UNIT_COUNT; unit++)
        composition->unit_nodes[unit] = g_array_new(false, false, sizeof(uint32_t));
    return composition;
}

void composition_free(Composition *composition)
{
    if (!composition)
        return;
    g_array_unref(composition->nodes);
    g_array_unref(composition->pending_subtrees);
    for (size_t unit = 0; unit < SYNTACTIC_UNIT_COUNT; unit++)
        g_array_unref(composition->unit_nodes[unit]);
    g_free(composition);
}

void composition_clear(Composition *composition)
{
    g_array_set_size(composition->nodes, 0);
    for (size_t unit = 0; unit < SYNTACTIC_UNIT_COUNT; unit++)
        g_array_set_size(composition->unit_nodes[unit], 0);
}

static uint32_t add_node(Composition *composition, CompositionNode node)
{
    g_array_append_val(composition->nodes, node);
    return composition->nodes->len - 1;
}

static uint32_t add_parent(Composition *composition, uint32_t left_index, uint32_t right_index)
{
    uint32_t child_height = MAX(composition_get_node(composition, left_index)->height,
                                composition_get_node(composition, right_index)->height);
    return add_node(composition, (CompositionNode){
                                     .height = child_height + 1, .left_index = left_index, .right_index = right_index});
}

static void record_unit(Composition *composition, SyntacticUnit unit, uint32_t node_index)
{
    g_array_append_val(composition->unit_nodes[unit], node_index);
}

/* Composes the bunsetsu at `bunsetsu_index`, whose node is `bunsetsu_node`, with its dependents, and returns the node
   of the subtree. Arcs do not cross, so the dependents are at the top of the stack. */
static uint32_t attach_dependents(Composition *composition, uint32_t bunsetsu_node, size_t bunsetsu_index, bool is_root)
{
    const PendingSubtree *stack = (const PendingSubtree *)composition->pending_subtrees->data;
    size_t initial_size = composition->pending_subtrees->len;
    /* The predicate-argument node of the nearest dependent is part of the subtree, so the second loop creates it. */
    for (size_t i = 0; is_root && i + 1 < initial_size; i++)
        record_unit(composition, SYNTACTIC_UNIT_PREDICATE_ARGUMENT,
                    add_parent(composition, stack[i].node_index, bunsetsu_node));
    uint32_t subtree_node = bunsetsu_node;
    size_t stack_size = initial_size;
    for (; stack_size && stack[stack_size - 1].head_index == bunsetsu_index; stack_size--) {
        subtree_node = add_parent(composition, stack[stack_size - 1].node_index, subtree_node);
        if (is_root && stack_size == initial_size)
            record_unit(composition, SYNTACTIC_UNIT_PREDICATE_ARGUMENT, subtree_node);
    }
    g_array_set_size(composition->pending_subtrees, stack_size);
    return subtree_node;
}

/* Returns the root node of `sentence`. */
static uint32_t add_sentence(Composition *composition, TreeSpan sentence)
{
    uint32_t current_node = 0;
    for (size_t i = 0, bunsetsu_index = 0; i < sentence.word_count; i++) {
        uint32_t word_node = add_node(composition, (CompositionNode){.word_id = sentence.word_ids[i]});
        record_unit(composition, SYNTACTIC_UNIT_WORD, word_node);
        bool continues_bunsetsu = i && sentence.links[i - 1] == LINK_INSIDE;
        current_node = continues_bunsetsu ? add_parent(composition, current_node, word_node) : word_node;
        uint32_t link = sentence.links[i];
        if (link == LINK_INSIDE)
            continue;
        record_unit(composition, SYNTACTIC_UNIT_BUNSETSU, current_node);
        current_node = attach_dependents(composition, current_node, bunsetsu_index, link == LINK_ROOT);
        if (link != LINK_ROOT) {
            PendingSubtree subtree = {current_node, bunsetsu_index + link};
            g_array_append_val(composition->pending_subtrees, subtree);
        }
        bunsetsu_index++;
    }
    record_unit(composition, SYNTACTIC_UNIT_SENTENCE, current_node);
    return current_node;
}

uint32_t composition_add_span(Composition *composition, TreeSpan span)
{
    uint32_t root_node = add_sentence(composition, tree_span_pop_sentence(&span));
    while (span.word_count)
        root_node = add_parent(composition, root_node, add_sentence(composition, tree_span_pop_sentence(&span)));
    return root_node;
}

/* Fuzzes the readers of dependency trees, and the composition of each accepted tree. */
#include "fuzz/fuzz.h"
#include "models/japanese/rae/composition.h"
#include "models/japanese/syntax/tree_file.h"

static Status compose_tree(void *, const DependencyTree *tree, Error *)
{
    g_autoptr(Vocabulary) words = vocabulary_new();
    g_autoptr(PackedTreesBuilder) builder = packed_trees_builder_new(words);
    packed_trees_builder_add_tree(builder, tree);
    packed_trees_builder_end_span(builder);
    g_autoptr(Composition) composition = composition_new();
    composition_add_span(composition, packed_trees_get_span(packed_trees_builder_get_trees(builder), 0));
    g_assert(composition->pending_subtrees->len == 0 &&
             composition->unit_nodes[SYNTACTIC_UNIT_BUNSETSU]->len == tree->bunsetsu->len);
    return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error err;
    fuzz_check_status(
        tree_file_read(fuzz_write_file("trees", data, size), compose_tree, nullptr, &(TreeCounts){}, &err), &err);
    return 0;
}

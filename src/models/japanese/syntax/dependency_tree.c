#include "models/japanese/syntax/dependency_tree.h"

DependencyTree *dependency_tree_new()
{
    DependencyTree *tree = g_new(DependencyTree, 1);
    *tree = (DependencyTree){.words = g_array_new(false, false, sizeof(TaggedWord)),
                             .bunsetsu = g_array_new(false, false, sizeof(Bunsetsu))};
    return tree;
}

void dependency_tree_free(DependencyTree *tree)
{
    if (!tree)
        return;
    g_array_unref(tree->words);
    g_array_unref(tree->bunsetsu);
    g_free(tree);
}

void dependency_tree_clear(DependencyTree *tree)
{
    g_array_set_size(tree->words, 0);
    g_array_set_size(tree->bunsetsu, 0);
}

void dependency_tree_add_word(DependencyTree *tree, TaggedWord word)
{
    g_array_append_val(tree->words, word);
}

void dependency_tree_add_bunsetsu(DependencyTree *tree, size_t first_word_index, int32_t head_index)
{
    Bunsetsu bunsetsu = {(uint32_t)first_word_index, head_index};
    g_array_append_val(tree->bunsetsu, bunsetsu);
}

void dependency_tree_append_text(const DependencyTree *tree, size_t start_index, size_t end_index, GString *text)
{
    for (size_t i = start_index; i < end_index; i++) {
        const TaggedWord *word = dependency_tree_get_word(tree, i);
        g_string_append_len(text, word->text, (gssize)word->length);
    }
}

bool dependency_tree_repair(DependencyTree *tree)
{
    int32_t last_index = (int32_t)tree->bunsetsu->len - 1;
    bool is_changed = false;
    for (int32_t i = last_index; i >= 0; i--) {
        int32_t original_head = dependency_tree_get_bunsetsu(tree, i)->head_index, head = HEAD_ROOT;
        if (i < last_index) {
            int32_t min_head = original_head == HEAD_ROOT   ? last_index
                               : original_head > last_index ? i + 1
                                                            : original_head;
            /* Without a crossing, an arc can reach only the next bunsetsu and that bunsetsu's ancestors. */
            for (head = i + 1; head < min_head;)
                head = dependency_tree_get_bunsetsu(tree, head)->head_index;
        }
        is_changed |= head != original_head;
        dependency_tree_get_bunsetsu(tree, i)->head_index = head;
    }
    return is_changed;
}

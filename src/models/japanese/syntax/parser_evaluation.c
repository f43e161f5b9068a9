#include "models/japanese/syntax/parser_evaluation.h"

constexpr int32_t NO_GOLD_MATCH = -1;

static int32_t get_gold_head(const GoldTree *gold, size_t bunsetsu_index)
{
    return g_array_index(gold->head_indices, int32_t, bunsetsu_index);
}

/* Returns the byte offset of a gold bunsetsu, or the length of the text for an index past the last. */
static size_t get_gold_offset(const GoldTree *gold, size_t bunsetsu_index)
{
    return bunsetsu_index < gold->start_offsets->len ? g_array_index(gold->start_offsets, uint32_t, bunsetsu_index)
                                                     : gold->text->len;
}

/* The same for a bunsetsu of `tree`, which is a parse of gold->text. */
static size_t get_predicted_offset(const GoldTree *gold, const DependencyTree *tree, size_t bunsetsu_index)
{
    if (bunsetsu_index >= tree->bunsetsu->len)
        return gold->text->len;
    size_t word_index = dependency_tree_get_bunsetsu(tree, bunsetsu_index)->first_word_index;
    return (size_t)(dependency_tree_get_word(tree, word_index)->text - gold->text->str);
}

/* `tree` has the gold bunsetsu, or none if retagging failed; every arc then counts as incorrect. */
static void score_gold_bunsetsu_parse(const GoldTree *gold, const DependencyTree *tree, ParserEvaluation *evaluation)
{
    for (size_t i = 0; i + 1 < gold->head_indices->len; i++) {
        evaluation->arc_count++;
        evaluation->correct_arc_count +=
            tree->bunsetsu->len && dependency_tree_get_bunsetsu(tree, i)->head_index == get_gold_head(gold, i);
        evaluation->adjacent_arc_count += get_gold_head(gold, i) == (int32_t)i + 1;
    }
}

static void score_raw_text_parse(const GoldTree *gold, const DependencyTree *tree, ParserEvaluation *evaluation)
{
    size_t bunsetsu_count = tree->bunsetsu->len;
    g_autofree int32_t *gold_matches = g_new(int32_t, bunsetsu_count); /* the gold bunsetsu with the same span */
    for (size_t i = 0, gold_index = 0; i < bunsetsu_count; i++) {
        size_t start_offset = get_predicted_offset(gold, tree, i), end_offset = get_predicted_offset(gold, tree, i + 1);
        while (get_gold_offset(gold, gold_index) < start_offset)
            gold_index++;
        bool is_match =
            get_gold_offset(gold, gold_index) == start_offset && get_gold_offset(gold, gold_index + 1) == end_offset;
        gold_matches[i] = is_match ? (int32_t)gold_index : NO_GOLD_MATCH;
        evaluation->chunks.true_positive_count += is_match;
    }
    for (size_t i = 0; i + 1 < bunsetsu_count; i++) {
        int32_t dependent = gold_matches[i], head = gold_matches[dependency_tree_get_bunsetsu(tree, i)->head_index];
        evaluation->arcs.true_positive_count +=
            dependent != NO_GOLD_MATCH && head != NO_GOLD_MATCH && get_gold_head(gold, dependent) == head;
        evaluation->arcs.predicted_count++;
    }
    evaluation->chunks.predicted_count += (double)bunsetsu_count;
    evaluation->chunks.gold_count += gold->head_indices->len;
    evaluation->arcs.gold_count += gold->head_indices->len - 1;
}

Status parser_evaluation_compute(DependencyParser *parser, MecabTagger *tagger, const Treebank *treebank,
                                 ParserEvaluation *evaluation, Error *err)
{
    *evaluation = (ParserEvaluation){};
    g_autoptr(DependencyTree) tree = dependency_tree_new();
    for (size_t tree_index = 0; tree_index < treebank->trees->len; tree_index++) {
        const GoldTree *gold = treebank->trees->pdata[tree_index];
        TRY(gold_tree_retag(gold, tagger, tree, err));
        for (size_t i = 0; i < tree->bunsetsu->len; i++)
            dependency_tree_get_bunsetsu(tree, i)->head_index = HEAD_ROOT;
        dependency_parser_find_heads(parser, tree);
        score_gold_bunsetsu_parse(gold, tree, evaluation);
        TRY(dependency_parser_parse_sentence(parser, gold->text->str, gold->text->len, tree, err));
        score_raw_text_parse(gold, tree, evaluation);
    }
    return STATUS_OK;
}

#include "models/japanese/syntax/sentence_analyser.h"

#include <string.h>

#include "models/japanese/syntax/japanese_text.h"

constexpr long MAX_EXCERPT_CHARACTERS = 60;

SentenceAnalyser *sentence_analyser_new()
{
    SentenceAnalyser *analyser = g_new(SentenceAnalyser, 1);
    *analyser = (SentenceAnalyser){.scratch_tree = dependency_tree_new()};
    return analyser;
}

void sentence_analyser_free(SentenceAnalyser *analyser)
{
    if (!analyser)
        return;
    tree_lookup_free(analyser->lookup);
    dependency_parser_free(analyser->parser);
    mecab_tagger_free(analyser->tagger);
    dependency_tree_free(analyser->scratch_tree);
    g_free(analyser);
}

Status sentence_analyser_add_sentence(SentenceAnalyser *analyser, const char *sentence, PackedTreesBuilder *builder,
                                      Error *err)
{
    DependencyTree *tree = analyser->scratch_tree;
    if (analyser->lookup && tree_lookup_copy_trees(analyser->lookup, sentence, tree, builder))
        return STATUS_OK;
    if (analyser->parser) {
        TRY(dependency_parser_parse_sentence(analyser->parser, sentence, strlen(sentence), tree, err));
    } else if (analyser->tagger) {
        TRY(mecab_tagger_tag_sentence(analyser->tagger, sentence, strlen(sentence), nullptr, tree, err));
        if (tree->words->len)
            dependency_tree_add_bunsetsu(tree, 0, HEAD_ROOT);
    } else {
        g_autofree char *excerpt =
            g_utf8_substring(sentence, 0, MIN(g_utf8_strlen(sentence, -1), MAX_EXCERPT_CHARACTERS));
        return INPUT_ERROR(err,
                           "\"trees\" has no tree for the sentence \"%s\"; parse the complete output of \"discosweep "
                           "parse --format sentences\", or also set \"treebank\"",
                           excerpt);
    }
    packed_trees_builder_add_tree(builder, tree);
    return STATUS_OK;
}

Status sentence_analyser_add_span(SentenceAnalyser *analyser, const char *text, PackedTreesBuilder *builder, Error *err)
{
    if (strlen(text) > MAX_JAPANESE_TEXT_BYTES)
        return INPUT_ERROR(err, "the text has %zu bytes, and the limit for Japanese is %zu; shorten or remove it",
                           strlen(text), MAX_JAPANESE_TEXT_BYTES);
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    japanese_text_split_sentences(text, sentences);
    for (size_t i = 0; i < sentences->len; i++)
        TRY(sentence_analyser_add_sentence(analyser, sentences->pdata[i], builder, err));
    packed_trees_builder_end_span(builder);
    PackedTrees trees = packed_trees_builder_get_trees(builder);
    if (!packed_trees_get_span(trees, trees.span_count - 1).word_count)
        return INPUT_ERROR(err, "the text contains no words; add text or remove the pair");
    return STATUS_OK;
}

#include "models/japanese/syntax/treebank.h"

#include <string.h>

#include "core/base/vocabulary.h"
#include "core/io/text_file.h"
#include "core/io/utf8.h"

static void free_gold_tree(void *element)
{
    GoldTree *gold = element;
    g_string_free(gold->text, true);
    g_array_unref(gold->start_offsets);
    g_array_unref(gold->head_indices);
    g_free(gold);
}

void treebank_free(Treebank *treebank)
{
    if (treebank)
        g_ptr_array_unref(treebank->trees);
    g_free(treebank);
}

static Status add_gold_tree(void *context, const DependencyTree *tree, Error *)
{
    Treebank *treebank = context;
    GoldTree *gold = g_new(GoldTree, 1);
    *gold = (GoldTree){.text = g_string_new(""),
                       .start_offsets = g_array_new(false, false, sizeof(uint32_t)),
                       .head_indices = g_array_new(false, false, sizeof(int32_t))};
    for (size_t i = 0; i < tree->bunsetsu->len; i++) {
        const Bunsetsu *bunsetsu = dependency_tree_get_bunsetsu(tree, i);
        uint32_t start_offset = (uint32_t)gold->text->len;
        g_array_append_val(gold->start_offsets, start_offset);
        g_array_append_val(gold->head_indices, bunsetsu->head_index);
        dependency_tree_append_text(tree, bunsetsu->first_word_index, dependency_tree_get_bunsetsu_end(tree, i),
                                    gold->text);
    }
    g_ptr_array_add(treebank->trees, gold);
    return STATUS_OK;
}

static Status read_document_ids(const char *path, Vocabulary *document_ids, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    for (char *line;;) {
        TRY(text_file_read_line(file, &line, err));
        if (!line)
            return STATUS_OK;
        vocabulary_add_word(document_ids, utf8_trim(line));
    }
}

static Split infer_split_from_name(const char *stem)
{
    g_autofree char *lower_case = g_ascii_strdown(stem, -1);
    g_auto(GStrv) words = g_strsplit_set(lower_case, "-_. 0123456789", -1);
    for (Split split = SPLIT_DEV; split <= SPLIT_TEST; split++)
        if (string_list_contains((StringList)words, split_get_name(split)))
            return split;
    return SPLIT_TRAIN;
}

/* `document_ids` are the file stems of `split`, or nullptr if the treebank has no list for it. */
static bool is_file_in_split(const char *path, Split split, const Vocabulary *document_ids)
{
    g_autofree char *stem = g_path_get_basename(path);
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    return document_ids ? vocabulary_find_word(document_ids, stem) != VOCABULARY_ABSENT
                        : infer_split_from_name(stem) == split;
}

Status treebank_read(const char *path, Split split, Treebank **treebank, Error *err)
{
    g_autofree char *list_path = g_strdup_printf("%s/id/%s.id", path, split_get_name(split));
    g_autoptr(Vocabulary) document_ids = g_file_test(list_path, G_FILE_TEST_EXISTS) ? vocabulary_new() : nullptr;
    if (document_ids)
        TRY(read_document_ids(list_path, document_ids, err));
    g_autoptr(Treebank) result = g_new0(Treebank, 1);
    result->trees = g_ptr_array_new_with_free_func(free_gold_tree);
    g_auto(GStrv) file_paths = tree_file_list_paths(path);
    for (char **file_path = file_paths; *file_path; file_path++)
        if (strcmp(*file_path, path) == 0 || is_file_in_split(*file_path, split, document_ids))
            TRY(tree_file_read(*file_path, add_gold_tree, result, &result->counts, err));
    if (!result->trees->len)
        return INPUT_ERROR(err,
                           "%s: no trees in the %s split; specify a tree file, or a directory of .knp, .cabocha or "
                           ".conllu files that includes this split",
                           path, split_get_name(split));
    *treebank = g_steal_pointer(&result);
    return STATUS_OK;
}

Status gold_tree_retag(const GoldTree *gold, MecabTagger *tagger, DependencyTree *tree, Error *err)
{
    TRY(mecab_tagger_tag_sentence(tagger, gold->text->str, gold->text->len, gold->start_offsets, tree, err));
    size_t bunsetsu_count = gold->start_offsets->len;
    for (size_t word_index = 0, next_index = 0; word_index < tree->words->len && next_index < bunsetsu_count;
         word_index++) {
        const char *bunsetsu_start = gold->text->str + g_array_index(gold->start_offsets, uint32_t, next_index);
        if (dependency_tree_get_word(tree, word_index)->text >= bunsetsu_start)
            dependency_tree_add_bunsetsu(tree, word_index, g_array_index(gold->head_indices, int32_t, next_index++));
    }
    if (tree->bunsetsu->len != bunsetsu_count)
        g_array_set_size(tree->bunsetsu, 0);
    return STATUS_OK;
}

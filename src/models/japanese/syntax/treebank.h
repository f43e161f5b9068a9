/* Gold trees, as text with bunsetsu boundaries. The treebank's own words and tags are discarded, so that the parser is
   trained on MeCab's output, whichever annotation scheme the treebank uses. */
#pragma once

#include "data/corpus/corpus.h"
#include "models/japanese/syntax/mecab_tagger.h"
#include "models/japanese/syntax/tree_file.h"

typedef struct GoldTree {
    GString *text;
    GArray *start_offsets; /* uint32_t, by bunsetsu: its byte offset in `text` */
    GArray *head_indices;  /* int32_t, by bunsetsu */
} GoldTree;

typedef struct Treebank {
    GPtrArray *trees; /* GoldTree */
    TreeCounts counts;
} Treebank;

/* Reads the trees of `split` from the directory `path`. The lists id/train.id, id/dev.id and id/test.id assign files to
   splits; without a list, "dev" or "test" in a file's name does, and the other files are train. If `path` is a file, it
   is read for any `split`. A split without trees is an input error. The caller frees `*treebank`. */
[[nodiscard]] Status treebank_read(const char *path, Split split, Treebank **treebank, Error *err);
void treebank_free(Treebank *treebank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Treebank, treebank_free)

/* Replaces the contents of `tree` with MeCab's words inside the bunsetsu of `gold`, and with the gold heads. If any
   bunsetsu gets no word, `tree` is left without bunsetsu. The words point into gold->text. */
[[nodiscard]] Status gold_tree_retag(const GoldTree *gold, MecabTagger *tagger, DependencyTree *tree, Error *err);

/* Word segmentation and part-of-speech tagging with MeCab. */
#pragma once

#include "core/base/error.h"
#include "models/japanese/syntax/dependency_tree.h"

typedef struct MecabTagger MecabTagger;

/* Loads the compiled UTF-8 dictionary in `dictionary_directory`; nullptr selects Debian's JUMAN dictionary. The caller
   frees `*tagger`. An input error if the dictionary is missing or unsupported, or if the build has no MeCab. */
[[nodiscard]] Status mecab_tagger_open(const char *dictionary_directory, MecabTagger **tagger, Error *err);
void mecab_tagger_free(MecabTagger *tagger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MecabTagger, mecab_tagger_free)

/* Extends `*key` by MeCab's version and the dictionary in `dictionary_directory`, as array_cache_hash_path does. */
[[nodiscard]] bool mecab_tagger_hash_dictionary(uint64_t *key, const char *dictionary_directory);

/* Returns "juman", "ipadic" or "unidic", a static string. */
const char *mecab_tagger_get_tag_set(const MecabTagger *tagger);

/* Replaces the contents of `tree` with the words of the sentence `text` (`length` bytes), without bunsetsu. The words
   point into `text` and exclude ASCII spaces; their features are valid until the next call. `boundary_offsets`
   (uint32_t, in bytes) forces a word boundary at each offset, and may be nullptr. */
[[nodiscard]] Status mecab_tagger_tag_sentence(MecabTagger *tagger, const char *text, size_t length,
                                               const GArray *boundary_offsets, DependencyTree *tree, Error *err);

/* Hashes of a word's columns, independent of the dictionary's column order. */
typedef struct TagHashes {
    uint64_t surface, lemma, pos, subpos, inflection;
} TagHashes;

/* `word` must have been tagged by `tagger`. A word without a lemma gets the hash of its surface form. */
TagHashes mecab_tagger_hash_tags(const MecabTagger *tagger, const TaggedWord *word);

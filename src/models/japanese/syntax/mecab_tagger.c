#include "models/japanese/syntax/mecab_tagger.h"

#include <string.h>

#include "core/base/array_cache.h"
#include "core/base/hash.h"

/* The feature columns of one family of dictionaries. */
typedef struct TagSet {
    const char *name;
    const char *full_stop_pos; /* the part of speech of "。", which identifies the tag set */
    size_t inflection_column, lemma_column;
} TagSet;

struct MecabTagger {
    const TagSet *tag_set;
    struct mecab_t *mecab;
    struct mecab_lattice_t *lattice;
};

const char *mecab_tagger_get_tag_set(const MecabTagger *tagger)
{
    return tagger->tag_set->name;
}

TagHashes mecab_tagger_hash_tags(const MecabTagger *tagger, const TaggedWord *word)
{
    TagHashes hashes = {.surface = hash_add_bytes(0, word->text, word->length)};
    hashes.lemma = hashes.surface;
    const char *start = word->features;
    for (size_t column = 0; column <= tagger->tag_set->lemma_column && *start; column++) {
        const char *end = strchrnul(start, ',');
        if (column == 0)
            hashes.pos = hash_add_bytes(0, start, end - start);
        else if (column == 1)
            hashes.subpos = hash_add_bytes(0, word->features, end - word->features);
        else if (column == tagger->tag_set->inflection_column)
            hashes.inflection = hash_add_bytes(0, start, end - start);
        else if (column == tagger->tag_set->lemma_column && *start != '*')
            hashes.lemma = hash_add_bytes(0, start, end - start);
        start = *end ? end + 1 : end;
    }
    return hashes;
}

#ifdef WITH_MECAB

#include <mecab.h>

static const char DEFAULT_DICTIONARY[] = "/var/lib/mecab/dic/juman-utf8";
static const TagSet TAG_SETS[] = {{"juman", "特殊", 3, 4}, {"ipadic", "記号", 5, 6}, {"unidic", "補助記号", 5, 7}};

static Status detect_tag_set(MecabTagger *tagger, const char *directory, Error *err)
{
    const char *charset = mecab_dictionary_info(tagger->mecab)->charset;
    if (g_ascii_strcasecmp(charset, "utf-8") != 0 && g_ascii_strcasecmp(charset, "utf8") != 0)
        return INPUT_ERROR(err, "%s: the dictionary's encoding is %s; use a UTF-8 dictionary, such as %s", directory,
                           charset, DEFAULT_DICTIONARY);
    g_autoptr(DependencyTree) probe = dependency_tree_new();
    TRY(mecab_tagger_tag_sentence(tagger, "。", strlen("。"), nullptr, probe, err));
    for (size_t i = 0; i < G_N_ELEMENTS(TAG_SETS) && probe->words->len; i++)
        if (tagged_word_has_pos(dependency_tree_get_word(probe, 0), TAG_SETS[i].full_stop_pos))
            tagger->tag_set = &TAG_SETS[i];
    if (!tagger->tag_set)
        return INPUT_ERROR(err, "%s: unsupported part-of-speech tag set; use a JUMAN, IPAdic or UniDic dictionary",
                           directory);
    return STATUS_OK;
}

Status mecab_tagger_open(const char *dictionary_directory, MecabTagger **tagger, Error *err)
{
    const char *directory = dictionary_directory ? dictionary_directory : DEFAULT_DICTIONARY;
    /* No mecabrc is read, because a user dictionary configured there would silently change the results. */
    char *arguments[] = {"mecab", "--rcfile", "/dev/null", "--dicdir", (char *)directory};
    g_autoptr(MecabTagger) result = g_new0(MecabTagger, 1);
    result->mecab = mecab_new(G_N_ELEMENTS(arguments), arguments);
    if (!result->mecab)
        return INPUT_ERROR(err,
                           "%s: cannot load a MeCab dictionary; install one (Debian: mecab-jumandic-utf8), or set "
                           "\"dictionary\" or --dictionary to its directory",
                           directory);
    result->lattice = mecab_lattice_new();
    TRY(detect_tag_set(result, directory, err));
    *tagger = g_steal_pointer(&result);
    return STATUS_OK;
}

void mecab_tagger_free(MecabTagger *tagger)
{
    if (tagger && tagger->mecab) {
        mecab_lattice_destroy(tagger->lattice);
        mecab_destroy(tagger->mecab);
    }
    g_free(tagger);
}

bool mecab_tagger_hash_dictionary(uint64_t *key, const char *dictionary_directory)
{
    *key = hash_add_string(*key, mecab_version());
    return array_cache_hash_path(key, dictionary_directory ? dictionary_directory : DEFAULT_DICTIONARY);
}

static bool is_utf8_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

Status mecab_tagger_tag_sentence(MecabTagger *tagger, const char *text, size_t length, const GArray *boundary_offsets,
                                 DependencyTree *tree, Error *err)
{
    dependency_tree_clear(tree);
    mecab_lattice_set_sentence2(tagger->lattice, text, length);
    for (size_t i = 0; boundary_offsets && i < boundary_offsets->len; i++)
        mecab_lattice_set_boundary_constraint(tagger->lattice, g_array_index(boundary_offsets, uint32_t, i),
                                              MECAB_TOKEN_BOUNDARY);
    if (!mecab_parse_lattice(tagger->mecab, tagger->lattice))
        return RUNTIME_ERROR(err, "MeCab cannot analyse a sentence: %s", mecab_lattice_strerror(tagger->lattice));
    for (const mecab_node_t *node = mecab_lattice_get_bos_node(tagger->lattice)->next; node->next; node = node->next) {
        /* A few auxiliaries in the JUMAN dictionary, and their features, are truncated inside a character. The next
           node has the remaining bytes, so the two are merged. */
        if (is_utf8_continuation(*node->surface) && tree->words->len) {
            TaggedWord *previous = dependency_tree_get_word(tree, tree->words->len - 1);
            *previous = (TaggedWord){previous->text, previous->length + node->length, "助動詞"};
        } else {
            dependency_tree_add_word(tree, (TaggedWord){node->surface, node->length, node->feature});
        }
    }
    return STATUS_OK;
}

#else

static Status report_missing_mecab(Error *err)
{
    return INPUT_ERROR(err, "this build has no MeCab, which Japanese word segmentation requires; install it (Debian: "
                            "libmecab-dev and mecab-jumandic-utf8) and run make again");
}

Status mecab_tagger_open(const char *, MecabTagger **, Error *err)
{
    return report_missing_mecab(err);
}

bool mecab_tagger_hash_dictionary(uint64_t *, const char *)
{
    return false;
}

void mecab_tagger_free(MecabTagger *tagger)
{
    g_free(tagger);
}

Status mecab_tagger_tag_sentence(MecabTagger *, const char *, size_t, const GArray *, DependencyTree *, Error *err)
{
    return report_missing_mecab(err);
}

#endif

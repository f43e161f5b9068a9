#include "workflows/mining/miner.h"

#include <string.h>

#include "core/base/vocabulary.h"
#include "data/corpus/tokeniser.h"
#include "models/japanese/syntax/japanese_text.h"
#include "models/japanese/syntax/mecab_tagger.h"
#include "workflows/mining/english_text.h"
#include "workflows/mining/mined_pair_set.h"

constexpr size_t MAX_SENTENCE_BYTES = MAX_JAPANESE_TEXT_BYTES; /* in either language */

/* Borrows all of its pointers. */
typedef struct Miner {
    const MiningOptions *options;
    const ConnectiveList *connectives;
    MecabTagger *tagger; /* nullptr for English */
    MinedPairSet *pairs;

    uint32_t dialogue_index; /* of the current dialogue */
    DependencyTree *words;   /* of the current sentence */
    ArgumentPair match;      /* in the current sentence */

    size_t match_counts[MATCH_STATUS_COUNT]; /* at the starts of sentences */
    size_t sentence_count, japanese_sentence_count, overlong_sentence_count, duplicate_count;
} Miner;

static void add_match(Miner *miner, ArgumentBoundary boundary)
{
    /* A first clause never ends in a terminator. If clauses are mined, no first argument keeps one, since it would leak
       the label. */
    if (miner->options->mines_clauses)
        argument_pair_strip_final_punctuation(&miner->match);
    char *second_argument = miner->match.text[1]->str;
    if (miner->options->language == LANGUAGE_ENGLISH)
        second_argument[0] = g_ascii_toupper(second_argument[0]);
    if (!mined_pair_set_add_pair(miner->pairs, &miner->match, boundary, miner->dialogue_index))
        miner->duplicate_count++;
}

static bool may_contain_connective(const Miner *miner, const char *sentence)
{
    for (size_t i = 0; i < miner->connectives->len; i++) {
        const Connective *connective = miner->connectives->pdata[i];
        if ((miner->options->mines_clauses || !connective->joins_clauses) && connective_may_match(connective, sentence))
            return true;
    }
    return false;
}

/* `boundary` separates `sentence` from `previous_sentence`, which is nullptr at the start of a dialogue. */
static Status mine_sentence(Miner *miner, const char *previous_sentence, const char *sentence,
                            ArgumentBoundary boundary, Error *err)
{
    miner->sentence_count++;
    miner->japanese_sentence_count += tokeniser_is_japanese(sentence);
    size_t length = strlen(sentence);
    if (length > MAX_SENTENCE_BYTES) {
        miner->overlong_sentence_count++;
        return STATUS_OK;
    }
    if (!may_contain_connective(miner, sentence))
        return STATUS_OK;
    if (miner->options->language == LANGUAGE_JAPANESE)
        TRY(mecab_tagger_tag_sentence(miner->tagger, sentence, length, nullptr, miner->words, err));
    else
        english_text_split_words(sentence, miner->words);
    if (previous_sentence && strlen(previous_sentence) <= MAX_SENTENCE_BYTES && miner->words->words->len > 0) {
        MatchStatus status = connective_match_sentence_start(miner->connectives, miner->words, &miner->match);
        miner->match_counts[status]++;
        if (status == MATCH_FOUND) {
            g_string_assign(miner->match.text[0], previous_sentence);
            add_match(miner, boundary);
        }
    }
    if (miner->options->mines_clauses &&
        connective_match_between_clauses(miner->connectives, miner->words, &miner->match))
        add_match(miner, BOUNDARY_CLAUSE);
    return STATUS_OK;
}

static bool has_alphanumeric(const char *text)
{
    while (*text && !g_unichar_isalnum(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return *text;
}

static Status mine_dialogue(void *context, const Dialogue *dialogue, Error *err)
{
    Miner *miner = context;
    miner->dialogue_index = mined_pair_set_add_dialogue(miner->pairs, dialogue->id);
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    const char *previous_sentence = nullptr;
    for (size_t utterance_index = 0; utterance_index < dialogue->utterance_count;) {
        size_t first_index = sentences->len;
        if (miner->options->language == LANGUAGE_JAPANESE)
            japanese_text_split_sentences(dialogue->utterances[utterance_index++], sentences);
        else
            utterance_index = english_text_split_sentences(dialogue, utterance_index, sentences);
        for (size_t i = first_index; i < sentences->len; i++) {
            const char *sentence = sentences->pdata[i];
            TRY(mine_sentence(miner, previous_sentence, sentence,
                              i == first_index ? BOUNDARY_UTTERANCE : BOUNDARY_SENTENCE, err));
            if (has_alphanumeric(sentence)) /* an emoji or a bracket after a terminator is not an argument */
                previous_sentence = sentence;
        }
    }
    return STATUS_OK;
}

static void log_sense_counts(const Corpus *corpus)
{
    g_autoptr(Vocabulary) senses = vocabulary_new();
    for (size_t i = 0; i < corpus->pair_count; i++)
        vocabulary_add_word(senses, corpus->pairs[i].senses);
    size_t sense_count = vocabulary_get_size(senses);
    g_autofree size_t *pair_counts = g_new0(size_t, sense_count *SPLIT_NONE); /* (sense_count, split count) */
    for (const Pair *pair = corpus->pairs; pair != corpus->pairs + corpus->pair_count; pair++)
        pair_counts[vocabulary_find_word(senses, pair->senses) * SPLIT_NONE + pair->split]++;
    for (size_t i = 0; i < sense_count; i++) {
        const size_t *split_counts = pair_counts + i * SPLIT_NONE;
        log_notice("  %s: %zu train, %zu dev, %zu test", vocabulary_get_words(senses)[i], split_counts[SPLIT_TRAIN],
                   split_counts[SPLIT_DEV], split_counts[SPLIT_TEST]);
    }
}

static void log_counts(const Miner *miner, const Corpus *corpus)
{
    log_notice("%zu pseudo-implicit pairs from %zu sentences in %zu dialogues", corpus->pair_count,
               miner->sentence_count, mined_pair_set_get_dialogue_count(miner->pairs));
    log_sense_counts(corpus);
    log_notice("skipped: %zu duplicates, %zu matches inside a word, %zu excluded by not_before, %zu with no following "
               "content word",
               miner->duplicate_count, miner->match_counts[MATCH_INSIDE_WORD], miner->match_counts[MATCH_EXCLUDED],
               miner->match_counts[MATCH_NO_CONTENT]);
    if (miner->overlong_sentence_count)
        log_notice("skipped: %zu sentences longer than %zu bytes", miner->overlong_sentence_count, MAX_SENTENCE_BYTES);
}

/* An empty result is an input error if the majority of the sentences are not in the specified language. */
static Status check_language(const Miner *miner, Error *err)
{
    bool is_japanese = miner->japanese_sentence_count > miner->sentence_count / 2;
    if (mined_pair_set_get_pair_count(miner->pairs) > 0 || miner->sentence_count == 0 ||
        is_japanese == (miner->options->language == LANGUAGE_JAPANESE))
        return STATUS_OK;
    return INPUT_ERROR(err, "%s: no pair was found, and the text is %sJapanese; try --language %s",
                       miner->options->text_path, is_japanese ? "" : "not ", is_japanese ? "ja" : "en");
}

Status miner_extract_pairs(const MiningOptions *options, FILE *out, Error *err)
{
    g_autoptr(GPtrArray) connectives = nullptr;
    TRY(connective_read_table(options->connectives_path, options->language, &connectives, err));
    g_autoptr(MecabTagger) tagger = nullptr;
    if (options->language == LANGUAGE_JAPANESE)
        TRY(mecab_tagger_open(options->dictionary_path, &tagger, err));
    g_autoptr(MinedPairSet) pairs = mined_pair_set_new();
    g_autoptr(DependencyTree) words = dependency_tree_new();
    g_autoptr(GString) first_argument = g_string_new("");
    g_autoptr(GString) second_argument = g_string_new("");
    Miner miner = {.options = options,
                   .connectives = connectives,
                   .tagger = tagger,
                   .pairs = pairs,
                   .words = words,
                   .match.text = {first_argument, second_argument}};
    TRY(dialogue_read_all(options->text_path, mine_dialogue, &miner, err));
    TRY(check_language(&miner, err));
    g_autoptr(Corpus) corpus = mined_pair_set_build_corpus(pairs, options->dev_fraction, options->test_fraction);
    mined_pair_set_write_table(pairs, corpus, options->output_split, out);
    log_counts(&miner, corpus);
    return STATUS_OK;
}

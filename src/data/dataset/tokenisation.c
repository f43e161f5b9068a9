#include "data/dataset/tokenisation.h"

#include <string.h>

#include "data/corpus/tokeniser.h"

static bool has_unsplit_word(const char *text)
{
    return tokeniser_count_indicators(text).unsplit_count > 0;
}

/* Returns whether `pair` has more words that the tokeniser would split, excluding `unsplit_tokens`, than punctuation
   marks and clitics that are already separate. */
static bool is_raw_pair(const Pair *pair, const Vocabulary *unsplit_tokens)
{
    size_t unsplit_count = 0, separate_count = 0;
    for (size_t argument = 0; argument < 2; argument++) {
        TokenisationCounts counts = tokeniser_count_indicators(pair->text[argument]);
        separate_count += counts.separate_count;
        g_autofree char *words = counts.unsplit_count ? g_strdup(pair->text[argument]) : nullptr;
        for (char *rest = words, *word; (word = strsep(&rest, " "));)
            unsplit_count += has_unsplit_word(word) && vocabulary_find_word(unsplit_tokens, word) == VOCABULARY_ABSENT;
    }
    return unsplit_count > separate_count;
}

static void add_unsplit_words(const char *text, Vocabulary *unsplit_tokens)
{
    g_autofree char *words = g_strdup(text);
    for (char *rest = words, *word; (word = strsep(&rest, " "));)
        if (has_unsplit_word(word))
            vocabulary_add_word(unsplit_tokens, word);
}

void tokenisation_record_conventions(const Corpus *corpus, InputRecord *record, ArrayMap *arrays)
{
    record->is_untokenised = corpus->is_untokenised;
    if (corpus->is_untokenised)
        return;
    g_autoptr(Vocabulary) unsplit_tokens = vocabulary_new();
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        if (!has_unsplit_word(pair->text[0]) && !has_unsplit_word(pair->text[1]))
            continue;
        record->has_other_tokeniser = true;
        if (is_raw_pair(pair, unsplit_tokens)) {
            add_unsplit_words(pair->text[0], unsplit_tokens);
            add_unsplit_words(pair->text[1], unsplit_tokens);
        }
    }
    if (vocabulary_get_size(unsplit_tokens))
        array_map_put_strings(arrays, UNSPLIT_TOKENS_ARRAY, vocabulary_get_words(unsplit_tokens),
                              vocabulary_get_size(unsplit_tokens));
}

Status tokenisation_apply_conventions(const InputRecord *record, const Vocabulary *unsplit_tokens, Corpus *corpus,
                                      Error *err)
{
    const char *mode = row_find_string(record->options, "tokenise", "");
    if (record->is_untokenised || g_ascii_strcasecmp(mode, "never") == 0)
        return STATUS_OK;
    bool is_forced = g_ascii_strcasecmp(mode, "always") == 0;
    size_t japanese_count = 0;
    for (Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        japanese_count += tokeniser_is_japanese(pair->text[0]);
        if (is_forced || !record->has_other_tokeniser || is_raw_pair(pair, unsplit_tokens))
            TRY(corpus_tokenise_pair(corpus, pair, err));
    }
    if (!is_forced && 2 * japanese_count > corpus->pair_count)
        return INPUT_ERROR(err,
                           "%s: the text is Japanese, but the models were not trained on Japanese; use the results "
                           "file of a Japanese sweep",
                           corpus->path);
    return STATUS_OK;
}

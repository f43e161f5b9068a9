#include "workflows/mining/connective_match.h"

#include <string.h>

#include "core/base/string_util.h"
#include "models/japanese/syntax/japanese_text.h"

static bool is_separator(gunichar character)
{
    return g_unichar_isspace(character) || g_utf8_strchr(",:;、，､・…‥〜～ー—", -1, character);
}

/* The first character decides for an untagged word, and for an emoji that MeCab tags as a noun. */
static bool is_content_word(const TaggedWord *word)
{
    return tagged_word_get_role(word) == WORD_ROLE_CONTENT && g_unichar_isalnum(g_utf8_get_char(word->text));
}

static bool has_content_word(const DependencyTree *sentence, size_t first_index)
{
    for (size_t i = first_index; i < sentence->words->len; i++)
        if (is_content_word(dependency_tree_get_word(sentence, i)))
            return true;
    return false;
}

static bool is_trailing_particle(const TaggedWord *word)
{
    g_autofree char *text = g_strndup(word->text, word->length);
    return tagged_word_get_role(word) != WORD_ROLE_CONTENT &&
           string_list_contains(STRING_LIST("は", "ね", "ねえ", "ねぇ", "さ", "さあ", "さぁ", "です"), text);
}

/* Sets the second text of `pair` to what follows `connective`, which ends before word `end_index`. */
static MatchStatus extract_second_argument(const Connective *connective, const DependencyTree *sentence,
                                           size_t end_index, ArgumentPair *pair)
{
    if (connective_is_excluded(connective, sentence, end_index))
        return MATCH_EXCLUDED;
    if (!has_content_word(sentence, end_index))
        return MATCH_NO_CONTENT;
    /* A trailing particle is removed with the connective: the は of あとは would remain on a third of the Expansion
       pairs, and leak the label. */
    while (is_trailing_particle(dependency_tree_get_word(sentence, end_index)))
        end_index++;
    const char *argument = dependency_tree_get_word(sentence, end_index)->text;
    while (*argument && is_separator(g_utf8_get_char(argument)))
        argument = g_utf8_next_char(argument);
    pair->connective = connective;
    g_string_assign(pair->text[1], argument);
    return *argument ? MATCH_FOUND : MATCH_NO_CONTENT;
}

MatchStatus connective_match_sentence_start(const ConnectiveList *connectives, const DependencyTree *sentence,
                                            ArgumentPair *pair)
{
    MatchStatus status = MATCH_NO_CONNECTIVE;
    for (size_t i = 0; i < connectives->len; i++) {
        const Connective *connective = connectives->pdata[i];
        if (connective->joins_clauses || !connective_may_match(connective, dependency_tree_get_word(sentence, 0)->text))
            continue;
        size_t end_index = connective_match_words(connective, sentence, 0);
        if (end_index)
            return extract_second_argument(connective, sentence, end_index, pair);
        status = MATCH_INSIDE_WORD;
    }
    return status;
}

/* The copula has the form な only before ので, so it would leak the label: 雨なので becomes 雨だ. */
static void normalise_copula(GString *clause)
{
    if (g_str_has_suffix(clause->str, "な"))
        g_string_overwrite(clause, clause->len - strlen("な"), "だ");
}

bool connective_match_between_clauses(const ConnectiveList *connectives, const DependencyTree *sentence,
                                      ArgumentPair *pair)
{
    bool has_preceding_content = false;
    for (size_t first_index = 1; first_index < sentence->words->len; first_index++) {
        has_preceding_content |= is_content_word(dependency_tree_get_word(sentence, first_index - 1));
        for (size_t i = 0; has_preceding_content && i < connectives->len; i++) {
            const Connective *connective = connectives->pdata[i];
            size_t end_index =
                connective->joins_clauses ? connective_match_words(connective, sentence, first_index) : 0;
            if (!end_index || extract_second_argument(connective, sentence, end_index, pair) != MATCH_FOUND)
                continue;
            const char *start = dependency_tree_get_word(sentence, 0)->text;
            g_string_truncate(pair->text[0], 0);
            g_string_append_len(pair->text[0], start, dependency_tree_get_word(sentence, first_index)->text - start);
            normalise_copula(pair->text[0]);
            return true;
        }
    }
    return false;
}

void argument_pair_strip_final_punctuation(ArgumentPair *pair)
{
    GString *text = pair->text[0];
    for (const char *last; (last = g_utf8_find_prev_char(text->str, text->str + text->len)) && last > text->str;) {
        gunichar character = g_utf8_get_char(last);
        bool is_punctuation = japanese_text_is_terminator(character) || is_separator(character) || character == '.';
        if (!is_punctuation || character == U'ー') /* a final long-vowel mark is part of its word */
            break;
        g_string_truncate(text, (size_t)(last - text->str));
    }
}

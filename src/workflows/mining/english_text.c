#include "workflows/mining/english_text.h"

#include <string.h>

#include "data/corpus/tokeniser.h"

constexpr size_t MIN_WRAPPED_LINE_BYTES = 50; /* a shorter line is a heading or a separate utterance */

/* Returns whether the sentence at the end of the non-empty `line` continues on the next line. */
static bool is_wrapped_line(const char *line)
{
    size_t length = strlen(line);
    return !strchr(".!?", line[length - 1]) && (length >= MIN_WRAPPED_LINE_BYTES || line[length - 1] == ',');
}

/* Returns whether the `length` bytes at `token` are a single character that is in `characters`. */
static bool is_one_of(const char *token, size_t length, const char *characters)
{
    return g_utf8_next_char(token) == token + length && g_utf8_strchr(characters, -1, g_utf8_get_char(token));
}

/* Returns the end of the sentence that starts at `token`, after any closing quotes and brackets. The tokeniser keeps an
   abbreviation's full stop attached, so a separate full stop is a terminator. */
static const char *find_sentence_end(const char *token)
{
    bool has_terminator = false, is_inside_quotes = false;
    for (const char *end; *token; token = end + (*end == ' ')) {
        end = strchrnul(token, ' ');
        size_t length = (size_t)(end - token);
        bool is_quote = is_one_of(token, length, "\"");
        if (is_one_of(token, length, ".!?"))
            has_terminator = true;
        else if (has_terminator && !(is_quote && is_inside_quotes) && !is_one_of(token, length, ")]”’"))
            return token - 1;
        is_inside_quotes ^= is_quote;
    }
    return token;
}

size_t english_text_split_sentences(const Dialogue *dialogue, size_t utterance_index, GPtrArray *sentences)
{
    g_autoptr(GString) paragraph = g_string_new(dialogue->utterances[utterance_index]);
    size_t next_index = utterance_index + 1;
    while (dialogue->is_plain_text && next_index < dialogue->utterance_count &&
           is_wrapped_line(dialogue->utterances[next_index - 1])) {
        g_string_append_c(paragraph, ' ');
        g_string_append(paragraph, dialogue->utterances[next_index++]);
    }
    g_autoptr(GString) tokens = g_string_new("");
    tokeniser_normalise_whitespace(tokens, paragraph->str);
    tokeniser_split_english(tokens);
    for (const char *start = tokens->str, *end; *start; start = end + (*end == ' ')) {
        end = find_sentence_end(start);
        g_ptr_array_add(sentences, g_strndup(start, (size_t)(end - start)));
    }
    return next_index;
}

void english_text_split_words(const char *sentence, DependencyTree *tree)
{
    dependency_tree_clear(tree);
    for (const char *start = sentence, *end; *start; start = end + (*end == ' ')) {
        end = strchrnul(start, ' ');
        dependency_tree_add_word(tree, (TaggedWord){start, (size_t)(end - start), ""});
    }
}

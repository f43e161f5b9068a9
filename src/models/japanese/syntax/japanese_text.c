#include "models/japanese/syntax/japanese_text.h"

#include <string.h>

#include "core/io/utf8.h"

bool japanese_text_is_terminator(gunichar character)
{
    return character == U'。' || character == U'！' || character == U'？' || character == '!' || character == '?' ||
           character == U'｡';
}

static bool is_half_width(gunichar character)
{
    return character >= U'｡' && character <= U'ﾟ';
}

static bool is_voicing_mark(gunichar character)
{
    return character == 0x3099 || character == 0x309a;
}

/* NFKC is unsuitable: it would also narrow the full-width letters and punctuation that the dictionaries contain. */
char *japanese_text_normalise(const char *text, size_t length)
{
    GString *output = g_string_sized_new(length);
    for (const char *cursor = text; cursor < text + length; cursor = g_utf8_next_char(cursor)) {
        gunichar character = g_utf8_get_char(cursor), composed;
        if (is_half_width(character))
            g_unichar_fully_decompose(character, true, &character, 1);
        const char *previous = g_utf8_find_prev_char(output->str, output->str + output->len);
        if (previous && is_voicing_mark(character) &&
            g_unichar_compose(g_utf8_get_char(previous), character, &composed)) {
            g_string_truncate(output, (size_t)(previous - output->str));
            character = composed;
        }
        g_string_append_unichar(output, character < ' ' ? ' ' : character);
    }
    return g_string_free(output, false);
}

void japanese_text_split_sentences(const char *text, GPtrArray *sentences)
{
    while (*text) {
        const char *start = text;
        bool is_terminated = false, is_normalised = true;
        for (; *text && *text != '\n' && *text != '\r'; text = g_utf8_next_char(text)) {
            gunichar character = g_utf8_get_char(text);
            if (is_terminated && !japanese_text_is_terminator(character))
                break;
            is_terminated = japanese_text_is_terminator(character);
            is_normalised &= character >= ' ' && !is_half_width(character) && !is_voicing_mark(character);
        }
        size_t length = (size_t)(text - start);
        char *sentence = is_normalised ? g_strndup(start, length) : japanese_text_normalise(start, length);
        const char *trimmed = utf8_trim(sentence);
        if (*trimmed)
            g_ptr_array_add(sentences, memmove(sentence, trimmed, strlen(trimmed) + 1));
        else
            g_free(sentence);
        text += strspn(text, "\r\n");
    }
}

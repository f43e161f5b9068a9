#include "results/report/formats/display_text.h"

#include <glib.h>
#include <string.h>

char *display_text_sanitise(const char *text)
{
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    GString *result = g_string_sized_new(strlen(valid_text));
    for (const char *cursor = valid_text; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar character = g_utf8_get_char(cursor);
        g_string_append_unichar(result, g_unichar_iscntrl(character) ? ' ' : character);
    }
    return g_string_free(result, false);
}

size_t display_text_get_width(const char *text, const char *end)
{
    size_t width = 0;
    for (; *text && text != end; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character < 0x80)
            width++;
        else if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

const char *display_text_find_word_end(const char *text)
{
    for (text += strspn(text, " "); *text && *text != ' '; text++)
        if (strchr(",:;", *text) && !g_ascii_isdigit(text[1]))
            return text + 1;
    return text;
}

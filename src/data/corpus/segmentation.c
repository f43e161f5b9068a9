#include "data/corpus/segmentation.h"

#include <string.h>

constexpr size_t MAX_PAIRS_PER_KANA_PAIR = 10;
/* The mean number of letters in a word is about 2 in segmented Chinese and 4 in Thai. */
constexpr size_t MAX_MEAN_WORD_LENGTH = 6;
constexpr gunichar FIRST_UNSPACED_CHARACTER = 0xe00; /* the start of the Thai block */

static GUnicodeScript get_script(gunichar character)
{
    return character < FIRST_UNSPACED_CHARACTER ? G_UNICODE_SCRIPT_COMMON : g_unichar_get_script(character);
}

static bool is_kana(gunichar character)
{
    GUnicodeScript script = get_script(character);
    return script == G_UNICODE_SCRIPT_HIRAGANA || script == G_UNICODE_SCRIPT_KATAKANA;
}

/* Returns whether `character` is a letter of a script that is written without spaces between words. */
static bool is_unspaced_letter(gunichar character)
{
    switch (get_script(character)) {
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_THAI:
    case G_UNICODE_SCRIPT_LAO:
    case G_UNICODE_SCRIPT_KHMER:
    case G_UNICODE_SCRIPT_MYANMAR:
    case G_UNICODE_SCRIPT_TIBETAN:
        return !g_unichar_ismark(character);
    default:
        return false;
    }
}

typedef struct ScriptCounts {
    size_t kana_count, unspaced_letter_count, token_count;
} ScriptCounts;

static ScriptCounts count_scripts(const char *text)
{
    ScriptCounts counts = {.token_count = 1};
    for (; *text; text = g_utf8_next_char(text)) {
        counts.token_count += *text == ' ';
        if ((unsigned char)*text < 0x80)
            continue;
        counts.kana_count += is_kana(g_utf8_get_char(text));
        counts.unspaced_letter_count += is_unspaced_letter(g_utf8_get_char(text));
    }
    return counts;
}

static bool is_unsegmented(ScriptCounts counts)
{
    return counts.unspaced_letter_count > (counts.token_count == 1 ? 1 : MAX_MEAN_WORD_LENGTH * counts.token_count);
}

Segmentation segmentation_detect_for_corpus(const Corpus *corpus)
{
    size_t kana_pair_count = 0, unsegmented_argument_count = 0;
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        ScriptCounts arg1 = count_scripts(pair->text[0]), arg2 = count_scripts(pair->text[1]);
        kana_pair_count += arg1.kana_count || arg2.kana_count;
        unsegmented_argument_count += (size_t)is_unsegmented(arg1) + is_unsegmented(arg2);
    }
    if (MAX_PAIRS_PER_KANA_PAIR * kana_pair_count >= corpus->pair_count)
        return SEGMENTATION_JAPANESE;
    return unsegmented_argument_count > corpus->pair_count ? SEGMENTATION_CHARACTERS : SEGMENTATION_SPACES;
}

/* Returns the end of the first word of `text` under SEGMENTATION_CHARACTERS. A combining mark stays with its letter. */
static const char *find_character_word_end(const char *text)
{
    bool is_single_letter = is_unspaced_letter(g_utf8_get_char(text));
    for (text = g_utf8_next_char(text); *text && *text != ' '; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (is_single_letter ? !g_unichar_ismark(character) : is_unspaced_letter(character))
            break;
    }
    return text;
}

void segmentation_append_words(Segmentation segmentation, const char *text, Vocabulary *vocabulary,
                               GArray *word_indices)
{
    g_autofree char *copy = g_strdup(text);
    for (char *word = copy; *word;) {
        char *end = word + (segmentation == SEGMENTATION_CHARACTERS ? (size_t)(find_character_word_end(word) - word)
                                                                    : strcspn(word, " "));
        char next_byte = *end;
        *end = '\0';
        uint32_t word_index = vocabulary_add_word(vocabulary, word);
        g_array_append_val(word_indices, word_index);
        *end = next_byte;
        word = end + (next_byte == ' ');
    }
}

#include "data/corpus/tokeniser.h"

#include <string.h>

#include "core/io/utf8.h"

constexpr gunichar IDEOGRAPHIC_SPACE = 0x3000;
constexpr gunichar RIGHT_SINGLE_QUOTE = 0x2019;
constexpr gunichar ZERO_WIDTH_SPACE = 0x200b;
constexpr gunichar BYTE_ORDER_MARK = 0xfeff;
constexpr size_t MAX_PASS_COUNT = 16;

/* Words that keep their full stop, in lower case. Initials and forms such as U.S. are recognised by their pattern. */
static const char ABBREVIATIONS[][8] = {
    "mr",  "mrs",  "ms",   "messrs", "dr",  "prof", "sr",    "jr",     "st",   "mt",   "gen",  "gov",
    "sen", "sens", "rep",  "reps",   "rev", "lt",   "col",   "sgt",    "capt", "inc",  "corp", "co",
    "cos", "ltd",  "bros", "vs",     "etc", "al",   "cf",    "approx", "dept", "ave",  "blvd", "jan",
    "feb", "aug",  "sept", "oct",    "nov", "dec",  "calif", "fla",    "conn", "mich", "ph.d"};
static const char *const CLITICS[] = {"s", "m", "d", "re", "ve", "ll"};

static gunichar decode_char(const char *text)
{
    return (unsigned char)*text < 0x80 ? (gunichar)*text : g_utf8_get_char(text);
}

/* Appends `c`, composed with the preceding character if that is at or after `start_offset`. macOS and PDF readers
   write accents decomposed, whereas vector files and dictionaries have them composed. */
static void append_composed(GString *output, size_t start_offset, gunichar c)
{
    if (output->len > start_offset && g_unichar_ismark(c)) {
        const char *previous = g_utf8_prev_char(output->str + output->len);
        gunichar composed;
        if (g_unichar_compose(g_utf8_get_char(previous), c, &composed)) {
            g_string_truncate(output, (size_t)(previous - output->str));
            c = composed;
        }
    }
    g_string_append_unichar(output, c);
}

void tokeniser_normalise_whitespace(GString *output, const char *text)
{
    size_t start_offset = output->len;
    while (*text) {
        const char *ascii_start = text;
        while (*text > ' ' && *text < 0x7f)
            text++;
        g_string_append_len(output, ascii_start, text - ascii_start);
        if (!*text)
            break;
        gunichar c = decode_char(text);
        bool is_at_start = output->len == start_offset;
        if (c == IDEOGRAPHIC_SPACE ? is_at_start : c <= ' ' || g_unichar_isspace(c) || g_unichar_iscntrl(c)) {
            if (!is_at_start && output->str[output->len - 1] != ' ')
                g_string_append_c(output, ' ');
        } else if (c != BYTE_ORDER_MARK && c != ZERO_WIDTH_SPACE) {
            append_composed(output, start_offset, c);
        }
        text = g_utf8_next_char(text);
    }
    g_string_truncate(output, start_offset + strlen(utf8_trim(output->str + start_offset)));
}

static bool is_word_char(gunichar c)
{
    return c < 0x80 ? g_ascii_isalnum(c) : g_unichar_isalnum(c) || g_unichar_ismark(c);
}

static bool is_apostrophe(gunichar c)
{
    return c == '\'' || c == RIGHT_SINGLE_QUOTE;
}

/* Each match_ function returns the end of its token at `start`, or nullptr if no such token starts there. */

/* Matches an apostrophe and one of CLITICS, such as 's. */
static const char *match_clitic(const char *start)
{
    if (!is_apostrophe(decode_char(start)))
        return nullptr;
    const char *letters = g_utf8_next_char(start);
    for (size_t i = 0; i < G_N_ELEMENTS(CLITICS); i++) {
        size_t length = strlen(CLITICS[i]);
        if (g_ascii_strncasecmp(letters, CLITICS[i], length) == 0 && !is_word_char(decode_char(letters + length)))
            return letters + length;
    }
    return nullptr;
}

/* Matches n't, in either case. */
static const char *match_negation(const char *start)
{
    if ((*start | 0x20) != 'n' || !is_apostrophe(decode_char(start + 1)))
        return nullptr;
    const char *last = g_utf8_next_char(start + 1);
    return (*last | 0x20) == 't' && !is_word_char(decode_char(last + 1)) ? last + 1 : nullptr;
}

/* A URL extends to the next space, excluding the punctuation of its sentence. */
static const char *match_url(const char *start)
{
    if (*start != 'h' || (strncmp(start, "http://", 7) != 0 && strncmp(start, "https://", 8) != 0))
        return nullptr;
    const char *end = start + strcspn(start, " \"<>");
    while (end[-1] != '/' && !is_word_char(decode_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return end;
}

/* Returns whether the punctuation at `position`, which follows a word character, is part of the word: e-mail, 5,000,
   7:40, O'Neill. */
static bool is_word_internal(const char *position)
{
    gunichar c = decode_char(position);
    if (c == ',' || c == ':')
        return g_ascii_isdigit(position[-1]) && g_ascii_isdigit(position[1]);
    bool is_connector = is_apostrophe(c) ? !match_clitic(position) : c && c < 0x80 && strchr("-./&@_+", (int)c);
    return is_connector && is_word_char(decode_char(g_utf8_next_char(position)));
}

static bool is_abbreviation(const char *word, size_t length)
{
    bool is_initials = length % 2 == 1;
    for (size_t i = 0; i < length && is_initials; i++)
        is_initials = i % 2 ? word[i] == '.' : g_ascii_isalpha(word[i]);
    if (is_initials) /* excluding a sentence-final "I" or lower-case letter */
        return length > 1 || (g_ascii_isupper(*word) && *word != 'I');
    char key[sizeof *ABBREVIATIONS] = {};
    if (length >= sizeof key)
        return false;
    for (size_t i = 0; i < length; i++)
        key[i] = g_ascii_tolower(word[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(ABBREVIATIONS); i++)
        if (memcmp(ABBREVIATIONS[i], key, sizeof key) == 0)
            return true;
    return false;
}

static const char *match_word(const char *start)
{
    if (!is_word_char(decode_char(start)))
        return nullptr;
    const char *end = g_utf8_next_char(start);
    while (!match_negation(end) && (is_word_char(decode_char(end)) || is_word_internal(end)))
        end = g_utf8_next_char(end);
    if (end[0] == '.' && end[1] != '.' && is_abbreviation(start, (size_t)(end - start)))
        return end + 1;
    return end;
}

static const char *find_token_end(const char *start)
{
    const char *end;
    if ((end = match_negation(start)) || (end = match_clitic(start)) || (end = match_url(start)) ||
        (end = match_word(start)))
        return end;
    end = g_utf8_next_char(start);
    if (strchr(".-_`'", *start)) /* a run is one token: ..., -- and the Penn Treebank's quotes */
        while (*end == *start)
            end++;
    return end;
}

static void append_tokens(GString *output, const char *text)
{
    for (const char *end; *text; text = end + (*end == ' ')) {
        end = find_token_end(text);
        g_string_append_len(output, text, end - text);
        if (*end)
            g_string_append_c(output, ' ');
    }
}

/* One split can enable another, as in "it'sn't", so this iterates to a fixed point. A real word needs few passes, and
   the limit keeps a long artificial one from taking quadratic time. */
void tokeniser_split_english(GString *text)
{
    size_t previous_length = 0;
    for (size_t pass = 0; pass < MAX_PASS_COUNT && text->len != previous_length; pass++) {
        previous_length = text->len;
        g_autofree char *input = g_strdup(text->str);
        append_tokens(g_string_truncate(text, 0), input);
    }
}

/* Returns whether the token of `text` from `start` to `end` would be attached to a word in raw text. Raw text also has
   free-standing dashes, ampersands and ellipsis points, so those do not count. */
static bool is_detached_token(const char *text, const char *start, const char *end)
{
    if (match_negation(start) == end || match_clitic(start) == end)
        return true;
    if (end - start != 1 || start == text)
        return false;
    if (*start == '.')
        return start[-2] != '.' && (!*end || end[1] != '.');
    return strchr(",;?!()", *start);
}

TokenisationCounts tokeniser_count_indicators(const char *text)
{
    TokenisationCounts counts = {};
    for (const char *start = text, *end; *start; start = end + (*end == ' ')) {
        end = strchrnul(start, ' ');
        if (find_token_end(start) != end)
            counts.unsplit_count++;
        else
            counts.separate_count += is_detached_token(text, start, end);
    }
    return counts;
}

void tokeniser_split_if_raw(GString *text)
{
    TokenisationCounts counts = tokeniser_count_indicators(text->str);
    if (counts.unsplit_count > counts.separate_count)
        tokeniser_split_english(text);
}

bool tokeniser_is_japanese(const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        if ((unsigned char)*text < 0xe3) /* below U+3000 */
            continue;
        GUnicodeScript script = g_unichar_get_script(g_utf8_get_char(text));
        if (script == G_UNICODE_SCRIPT_HIRAGANA || script == G_UNICODE_SCRIPT_KATAKANA ||
            script == G_UNICODE_SCRIPT_HAN)
            return true;
    }
    return false;
}

#include "models/english/tagger/token_sequence.h"

#include <string.h>

#include "core/base/hash.h"

constexpr size_t MAX_HASHED_BYTES = 48; /* of one word */
constexpr size_t TYPOGRAPHIC_MARK_BYTES = 3;

static WordShape classify_shape(const char *start, const char *end)
{
    if (g_ascii_isdigit(*start))
        return WORD_SHAPE_NUMBER;
    if (g_ascii_isupper(*start))
        return end - start > 1 && !g_ascii_islower(start[1]) ? WORD_SHAPE_UPPER_CASE : WORD_SHAPE_CAPITALISED;
    return g_ascii_islower(*start) || g_ascii_isalpha(end[-1]) ? WORD_SHAPE_LOWER_CASE : WORD_SHAPE_PUNCTUATION;
}

/* If `text` starts with a typographic quote or dash, returns the ASCII form that FrameNet uses; otherwise nullptr. */
static const char *find_ascii_punctuation(const char *text)
{
    static const char *const MARKS[][2] = {{"’", "'"}, {"‘", "`"}, {"“", "``"}, {"”", "''"}, {"—", "--"}, {"–", "-"}};
    for (size_t i = 0; *text == '\xe2' && i < G_N_ELEMENTS(MARKS); i++)
        if (strncmp(text, MARKS[i][0], TYPOGRAPHIC_MARK_BYTES) == 0)
            return MARKS[i][1];
    return nullptr;
}

static TaggerToken make_token(const char *text, const char *start, const char *end)
{
    char normalised[MAX_HASHED_BYTES + TYPOGRAPHIC_MARK_BYTES];
    size_t length = 0;
    for (const char *cursor = start; cursor < end && length < MAX_HASHED_BYTES;) {
        const char *punctuation = find_ascii_punctuation(cursor);
        if (punctuation) {
            length = (size_t)(stpcpy(normalised + length, punctuation) - normalised);
            cursor += TYPOGRAPHIC_MARK_BYTES;
        } else {
            normalised[length++] = g_ascii_tolower(*cursor++);
        }
    }
    TaggerToken token = {.start = (uint32_t)(start - text),
                         .end = (uint32_t)(end - text),
                         .word_hash = hash_add_bytes(0, normalised, length),
                         .shape = classify_shape(start, end)};
    for (size_t i = 0; i < length; i++)
        token.suffix = token.suffix << 8 | (unsigned char)normalised[i];
    return token;
}

/* Returns whether `cursor`, a position in `text`, is a hyphen or slash inside a word. */
static bool is_inner_separator(const char *text, const char *cursor)
{
    return (*cursor == '-' || *cursor == '/') && cursor > text && g_ascii_isalnum(cursor[-1]) &&
           g_ascii_isalpha(cursor[1]);
}

TokenSequence token_sequence_split_text(const char *text)
{
    GArray *tokens = g_array_sized_new(false, true, sizeof(TaggerToken), 64);
    g_array_set_size(tokens, PADDING_TOKEN_COUNT);
    for (const char *start = text, *end; *start; start = end) {
        end = start + 1;
        if (g_ascii_isspace(*start))
            continue;
        if (!is_inner_separator(text, start))
            while (*end && !g_ascii_isspace(*end) && !is_inner_separator(text, end))
                end++;
        TaggerToken token = make_token(text, start, end);
        g_array_append_val(tokens, token);
    }
    size_t token_count = tokens->len - PADDING_TOKEN_COUNT;
    g_array_set_size(tokens, tokens->len + PADDING_TOKEN_COUNT);
    return (TokenSequence){(TaggerToken *)g_array_free(tokens, false) + PADDING_TOKEN_COUNT, token_count};
}

void token_sequence_clear(TokenSequence *sequence)
{
    g_free(sequence->tokens - PADDING_TOKEN_COUNT);
}

size_t token_sequence_find_offset(const TokenSequence *sequence, uint32_t byte_offset)
{
    size_t low = 0;
    for (size_t high = sequence->token_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sequence->tokens[middle].end <= byte_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

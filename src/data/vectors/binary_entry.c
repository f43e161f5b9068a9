#include "data/vectors/binary_entry.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Misaligned bytes give a float with an arbitrary exponent, which is rarely in this range. */
constexpr float MIN_PLAUSIBLE_MAGNITUDE = 1e-10F;
constexpr float MAX_PLAUSIBLE_MAGNITUDE = 1e4F;
/* A later space is accepted only if it leaves at most one anomaly in this many values. */
constexpr size_t VALUES_PER_ANOMALY = 8;

/* Returns the first space from `text` onwards if only printable UTF-8 precedes it, and otherwise nullptr. */
static char *find_space_after_text(char *text, const char *end)
{
    for (char *cursor = text; cursor < end; cursor = g_utf8_next_char(cursor)) {
        if (*cursor == ' ')
            return cursor;
        if (g_ascii_iscntrl(*cursor) || !g_unichar_validate(g_utf8_get_char_validated(cursor, end - cursor)))
            break;
    }
    return nullptr;
}

/* Counts the evidence against `space` being the end of the word. */
static size_t count_anomalies(char *space, const char *end, size_t dim)
{
    size_t anomaly_count = 0;
    char *cursor = space + 1;
    for (size_t i = 0; i < dim; i++, cursor += sizeof(float)) {
        float value;
        memcpy(&value, cursor, sizeof value);
        anomaly_count +=
            value != 0 && !(fabsf(value) >= MIN_PLAUSIBLE_MAGNITUDE && fabsf(value) <= MAX_PLAUSIBLE_MAGNITUDE);
    }
    cursor += cursor < end && *cursor == '\n';
    return anomaly_count + (cursor < end && !find_space_after_text(cursor, end));
}

char *binary_entry_find_word_end(char *first_space, const char *word_limit, const char *end, size_t dim)
{
    const char *search_end = MIN(word_limit + 1, end - dim * sizeof(float));
    char *best_space = first_space, *space = find_space_after_text(first_space + 1, search_end);
    size_t min_anomaly_count = space ? MIN(count_anomalies(first_space, end, dim), 1 + dim / VALUES_PER_ANOMALY) : 0;
    for (; space && min_anomaly_count; space = find_space_after_text(space + 1, search_end)) {
        size_t anomaly_count = count_anomalies(space, end, dim);
        if (anomaly_count < min_anomaly_count) {
            min_anomaly_count = anomaly_count;
            best_space = space;
        }
    }
    return best_space;
}

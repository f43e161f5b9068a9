#include "data/corpus/reader/raw_text.h"

#include <string.h>
#include <sys/stat.h>

#include "core/io/text_file.h"
#include "core/io/utf8.h"
#include "data/corpus/corpus.h"

constexpr size_t MAX_DOCUMENT_BYTES = TEXT_FILE_MAX_LINE_BYTES;

/* Shifted offsets put most span boundaries inside words, and correct ones almost none. */
constexpr size_t MIN_REJECTED_SPLIT_WORD_COUNT = 4;
constexpr double MAX_SPLIT_WORD_FRACTION = 1.0 / 3;

/* Flags for how an annotation tool counted characters. With none, each code point counts as one. */
enum {
    OFFSET_SKIPS_CR = 1 << 0, /* CR LF counts as one */
    OFFSET_ADDS_CR = 1 << 1,  /* LF counts as two, because the file had CR LF when it was annotated */
    OFFSET_SKIPS_BYTE_ORDER_MARK = 1 << 2,
    OFFSET_COUNTS_UTF16_UNITS = 1 << 3, /* as Java does */
    OFFSET_COUNTS_UTF8_BYTES = 1 << 4,
    OFFSET_CONVENTION_COUNT = 1 << 5,
};

struct RawText {
    char *path;
    char *text;           /* UTF-8 */
    GArray *byte_offsets; /* of uint32_t: for each offset of the annotation, up to the end, its position in `text` */
};

/* Returns the number of offsets that the character at `cursor` of `text` occupies. */
static size_t get_character_width(const char *text, const char *cursor, unsigned convention)
{
    size_t byte_count = (size_t)(g_utf8_next_char(cursor) - cursor);
    if (*cursor == '\n' && cursor > text && cursor[-1] == '\r')
        return !(convention & OFFSET_SKIPS_CR);
    if (*cursor == '\n')
        return convention & OFFSET_ADDS_CR ? 2 : 1;
    if (cursor == text && (convention & OFFSET_SKIPS_BYTE_ORDER_MARK) && g_str_has_prefix(text, "\ufeff"))
        return 0;
    if (convention & OFFSET_COUNTS_UTF8_BYTES)
        return byte_count;
    return (convention & OFFSET_COUNTS_UTF16_UNITS) && byte_count == 4 ? 2 : 1;
}

static void index_offsets(RawText *raw_text, unsigned convention)
{
    g_array_set_size(raw_text->byte_offsets, 0);
    for (const char *cursor = raw_text->text;; cursor = g_utf8_next_char(cursor)) {
        uint32_t byte_offset = (uint32_t)(cursor - raw_text->text);
        for (size_t i = get_character_width(raw_text->text, cursor, convention); i > 0; i--)
            g_array_append_val(raw_text->byte_offsets, byte_offset);
        if (!*cursor)
            return;
    }
}

static size_t get_character_count(const RawText *raw_text)
{
    return raw_text->byte_offsets->len - 1;
}

static const char *get_position(const RawText *raw_text, size_t offset)
{
    return raw_text->text + g_array_index(raw_text->byte_offsets, uint32_t, offset);
}

/* Takes ownership of `text`. */
static RawText *create_raw_text(const char *path, GString *text)
{
    RawText *raw_text = g_new(RawText, 1);
    *raw_text = (RawText){g_strdup(path), g_string_free(text, false), g_array_new(false, false, sizeof(uint32_t))};
    index_offsets(raw_text, 0);
    return raw_text;
}

Status raw_text_read(const char *path, RawText **raw_text, Error *err)
{
    struct stat file_status;
    if (stat(path, &file_status) == 0 && (size_t)file_status.st_size > MAX_DOCUMENT_BYTES)
        return INPUT_ERROR(err, "%s: the document exceeds the limit of %zu MiB; check that this is the correct file",
                           path, MAX_DOCUMENT_BYTES >> 20);
    g_autofree char *bytes = nullptr;
    size_t size;
    g_autoptr(GError) read_error = nullptr;
    if (!g_file_get_contents(path, &bytes, &size, &read_error))
        return INPUT_ERROR(err, "%s", read_error->message);
    if (memchr(bytes, '\0', size))
        return INPUT_ERROR(err, "%s: the file contains NUL bytes, as UTF-16 does; restore it from the release", path);
    GString *text = g_string_sized_new(size);
    if (g_utf8_validate_len(bytes, size, nullptr))
        g_string_assign(text, bytes);
    else
        utf8_append_latin1(text, bytes, size);
    *raw_text = create_raw_text(path, text);
    return STATUS_OK;
}

void raw_text_free(RawText *raw_text)
{
    if (!raw_text)
        return;
    g_free(raw_text->path);
    g_free(raw_text->text);
    g_array_unref(raw_text->byte_offsets);
    g_free(raw_text);
}

/* The parse_ functions advance `*cursor`, and return false on a syntax error. */

static bool parse_offset(const char **cursor, size_t *offset)
{
    if (!g_ascii_isdigit(**cursor))
        return false;
    *offset = g_ascii_strtoull(*cursor, (char **)cursor, 10);
    return true;
}

static bool parse_span(const char **cursor, size_t *start, size_t *end)
{
    if (!parse_offset(cursor, start) || !g_str_has_prefix(*cursor, ".."))
        return false;
    *cursor += strlen("..");
    return parse_offset(cursor, end) && *start <= *end;
}

/* Counts of span boundaries. */
typedef struct Alignment {
    size_t boundary_count;
    size_t misaligned_count; /* beyond the text, between two letters or digits, or with whitespace inside the span */
    size_t split_word_count; /* between two letters of a script that has case, and so separates its words */
} Alignment;

static bool is_cased_letter(gunichar character)
{
    return g_unichar_islower(character) || g_unichar_isupper(character);
}

static void add_boundary(const RawText *raw_text, size_t offset, bool is_span_start, Alignment *alignment)
{
    alignment->boundary_count++;
    if (offset > get_character_count(raw_text)) {
        alignment->misaligned_count++;
        return;
    }
    const char *position = get_position(raw_text, offset);
    gunichar before = position > raw_text->text ? g_utf8_get_char(g_utf8_prev_char(position)) : 0;
    gunichar after = g_utf8_get_char(position), inner = is_span_start ? after : before;
    alignment->misaligned_count +=
        g_unichar_isspace(inner) || inner == 0xfeff || (g_unichar_isalnum(before) && g_unichar_isalnum(after));
    alignment->split_word_count += is_cased_letter(before) && is_cased_letter(after);
}

/* Stops at a syntax error in `spans`, which raw_text_extract_spans reports. */
static Alignment measure_alignment(const RawText *raw_text, const char *spans)
{
    Alignment alignment = {};
    size_t start, end;
    for (const char *cursor = spans; *(cursor += strspn(cursor, "; ")) && parse_span(&cursor, &start, &end);) {
        add_boundary(raw_text, start, true, &alignment);
        add_boundary(raw_text, end, false, &alignment);
    }
    return alignment;
}

Status raw_text_align_offsets(RawText *raw_text, const char *spans, const char *annotation_name, Error *err)
{
    Alignment best = measure_alignment(raw_text, spans);
    /* Another convention must remove most misalignments, so that a few imprecise spans cannot select it. */
    size_t max_misaligned_count = (best.misaligned_count + 1) / 2;
    unsigned best_convention = 0;
    for (unsigned convention = 1; convention < OFFSET_CONVENTION_COUNT && max_misaligned_count; convention++) {
        index_offsets(raw_text, convention);
        Alignment alignment = measure_alignment(raw_text, spans);
        if (alignment.misaligned_count < max_misaligned_count) {
            best = alignment;
            best_convention = convention;
            max_misaligned_count = alignment.misaligned_count;
        }
    }
    index_offsets(raw_text, best_convention);
    if (best.split_word_count < MIN_REJECTED_SPLIT_WORD_COUNT ||
        (double)best.split_word_count <= MAX_SPLIT_WORD_FRACTION * (double)best.boundary_count)
        return STATUS_OK;
    return INPUT_ERROR(
        err,
        "%s: %zu of the %zu span boundaries are inside words of %s, however its line ends and characters "
        "are counted; use the raw text that was annotated",
        annotation_name, best.split_word_count, best.boundary_count, raw_text->path);
}

Status raw_text_extract_spans(const RawText *raw_text, const char *spans, GString *output, Error *err)
{
    g_string_truncate(output, 0);
    for (const char *cursor = spans; *(cursor += strspn(cursor, "; "));) {
        size_t start, end;
        if (!parse_span(&cursor, &start, &end))
            return INPUT_ERROR(err, "\"%.80s\" is not a list of spans; use the form 9..41;55..72", spans);
        if (end > get_character_count(raw_text))
            return INPUT_ERROR(
                err, "the span %zu..%zu exceeds the %zu characters of %s; use the raw text of the same release", start,
                end, get_character_count(raw_text), raw_text->path);
        size_t byte_count = (size_t)(get_position(raw_text, end) - get_position(raw_text, start));
        if (output->len + byte_count > ARGUMENT_MAX_BYTES)
            return INPUT_ERROR(err, "an argument exceeds the limit of %zu bytes; fix its spans", ARGUMENT_MAX_BYTES);
        g_string_append_len(g_string_append(output, output->len ? " " : ""), get_position(raw_text, start),
                            (gssize)byte_count);
    }
    return STATUS_OK;
}

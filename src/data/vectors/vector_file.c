#include "data/vectors/vector_file.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/io/text_matrix.h"
#include "data/vectors/binary_entry.h"

constexpr size_t MAX_DIM = 16384;
constexpr size_t MAX_ENTRY_COUNT = 1'000'000'000;
constexpr size_t MAX_WORD_BYTES = 4096;
constexpr size_t MAX_LINE_BYTES = 1 << 20;
constexpr ptrdiff_t MAX_EXCERPT_BYTES = 40;

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "word2vec's floats are copied without conversion");

/* Formats that are often confused with vector files. */
static const struct {
    const char *signature, *description;
} UNSUPPORTED_SIGNATURES[] = {
    {"\xba\x16\x4f\x2f", "a fastText .bin model; use the corresponding .vec file"},
    {"PK\x03\x04", "a zip archive; extract it and specify the file that it contains"},
    {"\3757zXZ", "compressed with xz; decompress it"},
    {"BZh9", "compressed with bzip2; decompress it"},
    {"\x93NUMPY", "a NumPy array, which has no words; save the words with their vectors as text"},
    {"\x80", "a Python pickle, such as a gensim model; export it with save_word2vec_format"},
    {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "UTF-16 text; save it as UTF-8"},
    {"version https://git-lfs", "a Git LFS pointer; download its contents with git lfs pull"},
};

/* A no-break space is not a separator: it is part of a word. */
static inline bool is_separator(char c)
{
    return (c == ' ') | (c == '\t') | (c == '\r') | (c == '\n');
}

static char *skip_separators(char *cursor, const char *end)
{
    while (cursor < end && is_separator(*cursor))
        cursor++;
    return cursor;
}

static char *skip_field(char *cursor, const char *end)
{
    while (cursor < end && !is_separator(*cursor))
        cursor++;
    return cursor;
}

/* This processes every byte of a text file. The fixed block size lets the compiler vectorise it. */
static size_t count_fields(const char *cursor, const char *end)
{
    constexpr ptrdiff_t BLOCK_SIZE = 64;
    size_t field_count = cursor < end && !is_separator(*cursor);
    for (; end - cursor > BLOCK_SIZE; cursor += BLOCK_SIZE) {
        uint8_t block_field_count = 0;
        for (ptrdiff_t i = 0; i < BLOCK_SIZE; i++)
            block_field_count += is_separator(cursor[i]) > is_separator(cursor[i + 1]);
        field_count += block_field_count;
    }
    for (; end - cursor > 1; cursor++)
        field_count += is_separator(cursor[0]) > is_separator(cursor[1]);
    return field_count;
}

/* `*field_end` must be a separator or NUL. */
static bool is_number(const char *field, const char *field_end)
{
    char *number_end;
    g_ascii_strtod(field, &number_end);
    return field < field_end && number_end == field_end;
}

/* Advances the window to the next non-blank line and extends it to contain that line. Sets `*line_end` to the end of
   the line, or to nullptr if there is none. */
static Status buffer_next_line(VectorFile *file, char **line_end, Error *err)
{
    ByteStream *stream = file->stream;
    for (;;) {
        char *terminator = memchr(stream->next, file->line_terminator, byte_stream_get_window_size(stream));
        if ((size_t)((terminator ? terminator : stream->end) - stream->next) > MAX_LINE_BYTES)
            return INPUT_ERROR(err, "%s:%zu: the line exceeds the limit of %zu bytes; check that this is a vector file",
                               stream->path, file->line_number, MAX_LINE_BYTES);
        if (!terminator && !stream->is_at_eof) {
            TRY(byte_stream_fill_window(stream, byte_stream_get_window_size(stream) + 1, err));
            continue;
        }
        *stream->end = '\0';
        *line_end = terminator ? terminator : stream->end;
        if (skip_separators(stream->next, *line_end) < *line_end)
            return STATUS_OK;
        if (!terminator) {
            *line_end = nullptr;
            return STATUS_OK;
        }
        stream->next = terminator + 1;
        file->line_number++;
    }
}

static Status set_truncation_error(const VectorFile *file, Error *err)
{
    g_autofree char *declared = g_strdup_printf(" of the %zu that its header declares", file->declared_count);
    return INPUT_ERROR(err, "%s: the file is truncated after %zu vectors%s; download or copy it again",
                       file->stream->path, file->entry_count, file->declared_count ? declared : "");
}

static Status set_dimension_error(const VectorFile *file, Error *err)
{
    return INPUT_ERROR(err, "%s:%zu: the line is not a word and %zu numbers, as the %s specifies; fix or remove it",
                       file->stream->path, file->line_number, file->dim,
                       file->declared_count ? "header" : "first line");
}

/* Returns whether a numeric field resembles a vector's value, such as -2, 0.5 or 1.375, and not the number in a phrase
   such as "Route 66" or "Windows 3.1". */
static bool is_formatted_as_value(const char *field, const char *field_end)
{
    constexpr ptrdiff_t MAX_PHRASE_DECIMAL_COUNT = 2;
    const char *point = memchr(field, '.', (size_t)(field_end - field));
    return g_str_has_prefix(field, "0.") || memchr(field, '-', (size_t)(field_end - field)) ||
           (point && field_end - point - 1 > MAX_PHRASE_DECIMAL_COUNT);
}

/* The last `dim` fields of a line are the vector. The rest is the word, which may contain spaces or be empty. */
static Status read_text_entry(VectorFile *file, Error *err)
{
    ByteStream *stream = file->stream;
    char *line_end;
    file->line_number += file->entry_count > 0;
    TRY(buffer_next_line(file, &line_end, err));
    if (!line_end)
        return STATUS_OK;
    size_t field_count = count_fields(stream->next, line_end);
    char *word = skip_separators(stream->next, line_end), *word_end = skip_field(word, line_end);
    bool has_extra_value = false, ends_in_number = false;
    if (field_count == file->dim && word > stream->next && is_number(word, word_end))
        word = word_end = stream->next;
    else if (field_count <= file->dim)
        return line_end == stream->end ? set_truncation_error(file, err) : set_dimension_error(file, err);
    for (size_t i = file->dim + 1; i < field_count; i++) {
        char *field = skip_separators(word_end, line_end);
        word_end = skip_field(field, line_end);
        ends_in_number = is_number(field, word_end);
        has_extra_value = ends_in_number && (has_extra_value || is_formatted_as_value(field, word_end));
    }
    /* Among values that are written as integers, the number in a phrase is indistinguishable from an extra value. */
    if (has_extra_value || (ends_in_number && !memchr(word_end, '.', (size_t)(line_end - word_end))))
        return set_dimension_error(file, err);
    *word_end = '\0';
    if (ends_in_number && !file->has_phrase_with_number) {
        file->has_phrase_with_number = true;
        g_autofree char *phrase = g_utf8_make_valid(word, MIN(word_end - word, MAX_EXCERPT_BYTES));
        log_notice("%s:%zu: reading \"%s\" as a phrase, since the vectors have %zu dimensions", stream->path,
                   file->line_number, phrase, file->dim);
    }
    file->word = word;
    file->unparsed_values = word_end + 1;
    stream->next = line_end + (line_end < stream->end);
    return STATUS_OK;
}

/* An entry is an optional newline, the word, a space and `dim` floats. */
static Status read_binary_entry(VectorFile *file, Error *err)
{
    ByteStream *stream = file->stream;
    size_t vector_bytes = file->dim * sizeof(float);
    TRY(byte_stream_fill_window(stream, 2 * (MAX_WORD_BYTES + 2) + vector_bytes, err));
    if (stream->is_at_eof && skip_separators(stream->next, stream->end) == stream->end)
        return STATUS_OK;
    char *word = stream->next + (*stream->next == '\n');
    size_t available_bytes = (size_t)(stream->end - word);
    char *space = memchr(word, ' ', MIN(available_bytes, MAX_WORD_BYTES + 1));
    if (!space && available_bytes > MAX_WORD_BYTES)
        return INPUT_ERROR(err, "%s: the word of vector %zu exceeds the limit of %zu bytes; the file is corrupt",
                           stream->path, file->entry_count + 1, MAX_WORD_BYTES);
    if (!space || (size_t)(stream->end - space) <= vector_bytes)
        return set_truncation_error(file, err);
    space = binary_entry_find_word_end(space, word + MAX_WORD_BYTES, stream->end, file->dim);
    *space = '\0';
    file->word = word;
    file->unparsed_values = space + 1;
    stream->next = file->unparsed_values + vector_bytes;
    return STATUS_OK;
}

Status vector_file_read_entry(VectorFile *file, Error *err)
{
    file->word = nullptr;
    if (file->table.values) {
        if (file->entry_count < file->table.row_count)
            file->word = file->table.row_ids[file->entry_count++];
        return STATUS_OK;
    }
    TRY(file->is_binary ? read_binary_entry(file, err) : read_text_entry(file, err));
    if (!file->word)
        return file->entry_count < file->declared_count ? set_truncation_error(file, err) : STATUS_OK;
    if (++file->entry_count > file->declared_count && file->declared_count)
        return INPUT_ERROR(err,
                           "%s: the file contains more than the %zu vectors that its header declares; fix the header",
                           file->stream->path, file->declared_count);
    return STATUS_OK;
}

static Status parse_text_values(const VectorFile *file, float *values, Error *err)
{
    char *cursor = file->unparsed_values, *end = file->stream->next;
    for (size_t i = 0; i < file->dim; i++) {
        char *field = skip_separators(cursor, end);
        values[i] = (float)g_ascii_strtod(field, &cursor);
        if (cursor == field || cursor > end || (cursor < end && !is_separator(*cursor))) {
            g_autofree char *excerpt = g_utf8_make_valid(field, MIN(skip_field(field, end) - field, MAX_EXCERPT_BYTES));
            return INPUT_ERROR(err, "%s:%zu: \"%s\" is not a number; write numbers as -0.25 or 1e-5",
                               file->stream->path, file->line_number, excerpt);
        }
    }
    return STATUS_OK;
}

Status vector_file_parse_values(const VectorFile *file, float *values, Error *err)
{
    if (file->table.values)
        memcpy(values, file->table.values + (file->entry_count - 1) * file->dim, file->dim * sizeof *values);
    else if (file->is_binary)
        memcpy(values, file->unparsed_values, file->dim * sizeof *values);
    else
        TRY(parse_text_values(file, values, err));
    for (size_t i = 0; i < file->dim; i++) {
        if (!isfinite(values[i])) {
            g_autofree char *word = g_utf8_make_valid(file->word, -1);
            return INPUT_ERROR(
                err,
                "%s: vector %zu (\"%.100s\") contains a value that is not finite; retrain the vectors or "
                "remove this one",
                file->stream->path, file->entry_count, word);
        }
    }
    return STATUS_OK;
}

static Status reject_unsupported_formats(const ByteStream *stream, Error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(UNSUPPORTED_SIGNATURES); i++) {
        const char *signature = UNSUPPORTED_SIGNATURES[i].signature;
        if (byte_stream_get_window_size(stream) >= strlen(signature) &&
            memcmp(stream->next, signature, strlen(signature)) == 0)
            return INPUT_ERROR(err, "%s: the file is %s", stream->path, UNSUPPORTED_SIGNATURES[i].description);
    }
    return STATUS_OK;
}

/* Returns the number of numeric fields at the end of `line`, excluding its first field, which is part of the word. */
static size_t count_trailing_numbers(char *line, const char *line_end)
{
    size_t number_count = 0;
    char *field_end = skip_field(skip_separators(line, line_end), line_end);
    for (char *field; (field = skip_separators(field_end, line_end)) < line_end;) {
        field_end = skip_field(field, line_end);
        number_count = is_number(field, field_end) ? number_count + 1 : 0;
    }
    return number_count;
}

/* Parses the next field as an integer of any magnitude, and advances `*cursor`. Returns false if it is not one. */
static bool parse_integer_field(char **cursor, const char *line_end, double *value)
{
    char *field = skip_separators(*cursor, line_end);
    *cursor = skip_field(field, line_end);
    *value = g_ascii_strtod(field, nullptr);
    return field < *cursor && field + strspn(field, "-0123456789") == *cursor;
}

/* A file with a header is binary, unless its first entry parses as text or its first bytes are all printable UTF-8. */
static Status detect_binary_format(VectorFile *file, Error *err)
{
    constexpr size_t PROBE_BYTES = MAX_WORD_BYTES + 64;
    ByteStream *stream = file->stream;
    TRY(byte_stream_fill_window(stream, MAX_LINE_BYTES, err));
    *stream->end = '\0';
    char *line = skip_separators(stream->next, stream->end);
    char *terminator = memchr(line, file->line_terminator, (size_t)(stream->end - line));
    if (count_trailing_numbers(line, terminator ? terminator : stream->end) >= file->dim)
        return STATUS_OK;
    const char *valid_end, *probe_end = stream->next + MIN(byte_stream_get_window_size(stream), PROBE_BYTES);
    g_utf8_validate_len(stream->next, (size_t)(probe_end - stream->next), &valid_end);
    ptrdiff_t max_partial_character_bytes = probe_end < stream->end ? 3 : 0;
    file->is_binary = probe_end - valid_end > max_partial_character_bytes;
    for (const char *c = stream->next; c < probe_end; c++)
        file->is_binary |= g_ascii_iscntrl(*c) && !is_separator(*c);
    return STATUS_OK;
}

static bool is_word_column(const char *name)
{
    return g_regex_match_simple("^(word|token|term|key)s?$", name, G_REGEX_CASELESS, 0);
}

/* Returns whether `line` starts a table from pandas or R: it has comma-separated values, or quoted names, or the column
   numbers, or it starts with the name of the word column and does not end in a number. */
static bool is_table_line(char *line, const char *line_end)
{
    g_autofree char *text = g_strndup(line, (size_t)(line_end - line));
    bool starts_with_index_name = g_regex_match_simple("^(\"\"|word)?[,;\\t]", text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    return g_regex_match_simple("^\\S*[,;]\\S+\\s*$", text, G_REGEX_RAW, 0) ||
           g_regex_match_simple("^(\"[^\"]*\"[ \\t,;])+\"[^\"]+\"\\s*$", text, G_REGEX_RAW, 0) ||
           g_regex_match_simple("^(word)?[,; \\t]+0[,; \\t]+1[,; \\t]+2\\b(?!\\.)", text, G_REGEX_RAW, 0) ||
           (starts_with_index_name && !count_trailing_numbers(line, line_end));
}

static Status read_table(VectorFile *file, Error *err)
{
    const char *path = file->stream->path;
    TRY(text_matrix_read(path, is_word_column, &file->table, err));
    file->dim = file->table.column_count;
    if (!file->table.row_ids || file->table.has_default_row_ids || file->dim > MAX_DIM)
        return INPUT_ERROR(err,
                           "%s: the table does not have a column of words and up to %zu columns of numbers; name the "
                           "words' column \"word\"",
                           path, MAX_DIM);
    return STATUS_OK;
}

/* The first line is a header, "COUNT DIM", which is consumed; or else the first entry, which determines `dim`. */
static Status parse_first_line(VectorFile *file, char *line_end, Error *err)
{
    ByteStream *stream = file->stream;
    char *cursor = stream->next;
    double entry_count, dim;
    if (count_fields(cursor, line_end) != 2 || !parse_integer_field(&cursor, line_end, &entry_count) ||
        !parse_integer_field(&cursor, line_end, &dim)) {
        file->dim = count_trailing_numbers(stream->next, line_end);
        if (file->dim == 0 || file->dim > MAX_DIM)
            return INPUT_ERROR(err,
                               "%s:%zu: the line is neither \"COUNT DIM\" nor a word followed by up to %zu "
                               "space-separated numbers such as -0.25; use word2vec, GloVe or fastText .vec vectors",
                               stream->path, file->line_number, MAX_DIM);
        return STATUS_OK;
    }
    if (entry_count < 1 || entry_count > MAX_ENTRY_COUNT || dim < 1 || dim > MAX_DIM)
        return INPUT_ERROR(err,
                           "%s:%zu: the header declares %.12g vectors of dimension %.12g; the count must be 1 to %zu "
                           "and the dimension 1 to %zu",
                           stream->path, file->line_number, entry_count, dim, MAX_ENTRY_COUNT, MAX_DIM);
    file->declared_count = (size_t)entry_count;
    file->dim = (size_t)dim;
    stream->next = line_end + (line_end < stream->end);
    file->line_number++;
    return detect_binary_format(file, err);
}

/* Returns CR if the first line ends in CR alone, and otherwise LF, which also terminates CR LF lines. */
static char detect_line_terminator(ByteStream *stream)
{
    *stream->end = '\0';
    const char *line_end = stream->next + strcspn(stream->next, "\r\n");
    return *line_end == '\r' && line_end[strspn(line_end, "\r")] != '\n' ? '\r' : '\n';
}

Status vector_file_open(VectorFile *file, const char *path, Error *err)
{
    *file = (VectorFile){.line_number = 1};
    TRY(byte_stream_open(path, &file->stream, err));
    TRY(byte_stream_fill_window(file->stream, MAX_LINE_BYTES, err));
    TRY(reject_unsupported_formats(file->stream, err));
    byte_stream_skip_byte_order_mark(file->stream);
    file->line_terminator = detect_line_terminator(file->stream);
    char *line_end;
    TRY(buffer_next_line(file, &line_end, err));
    if (!line_end)
        return INPUT_ERROR(err, "%s: the file is empty; download or copy it again", path);
    bool is_table = is_table_line(file->stream->next, line_end) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return is_table ? read_table(file, err) : parse_first_line(file, line_end, err);
}

void vector_file_close(VectorFile *file)
{
    byte_stream_free(file->stream);
    number_table_clear(&file->table);
}

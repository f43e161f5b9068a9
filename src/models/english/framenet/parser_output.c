/* Reads the output of the frame parsers SEMAFOR and open-sesame into an AnnotatedText. */
#include <string.h>

#include "core/io/json_reader.h"
#include "core/io/utf8.h"
#include "models/english/framenet/annotated_text.h"

constexpr size_t FORMAT_PROBE_BYTES = 4096;

/* The column indices of open-sesame's CoNLL format. */
enum : uint8_t {
    CONLL_TOKEN_NUMBER,
    CONLL_FORM,
    CONLL_SENTENCE_NUMBER = 6,
    CONLL_FRAME = 13,
    CONLL_COLUMN_COUNT = 15,
};

/* `token_offsets` has the byte offset of each token of the last sentence of `text`, and of its end. */
static Status add_semafor_frame(AnnotatedText *text, const json_t *frame, const GArray *token_offsets, Error *err)
{
    const json_t *target = json_find_member(frame, "target"), *spans = json_find_member(target, "spans");
    SpanAnnotation annotation = {.start = UINT32_MAX, .label = json_string_value(json_find_member(target, "name"))};
    if (!annotation.label || json_array_size(spans) == 0)
        return INPUT_ERROR(err,
                           "a frame's \"target\" has no \"name\" or no \"spans\"; use SEMAFOR's unmodified output");
    for (size_t i = 0; i < json_array_size(spans); i++) {
        const json_t *span = json_array_get(spans, i);
        int64_t start, end;
        if (!json_get_integer(json_find_member(span, "start"), &start) ||
            !json_get_integer(json_find_member(span, "end"), &end) || start < 0 || end <= start ||
            end >= token_offsets->len)
            return INPUT_ERROR(err,
                               "a target span is not within the sentence's %u tokens; use SEMAFOR's unmodified output",
                               token_offsets->len - 1);
        annotation.start = MIN(annotation.start, g_array_index(token_offsets, uint32_t, start));
        annotation.end = MAX(annotation.end, g_array_index(token_offsets, uint32_t, end) - 1);
    }
    return annotated_text_add_target(text, annotation, err);
}

static Status add_semafor_sentence(AnnotatedText *text, const json_t *object, Error *err)
{
    const json_t *tokens = json_find_member(object, "tokens"), *frames = json_find_member(object, "frames");
    if (!tokens || !frames)
        return INPUT_ERROR(err, "the object has no \"tokens\" or no \"frames\"; specify SEMAFOR's output");
    g_autoptr(GString) sentence = g_string_new("");
    g_autoptr(GArray) token_offsets = g_array_new(false, true, sizeof(uint32_t));
    g_array_set_size(token_offsets, json_array_size(tokens) + 1);
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const char *token = json_string_value(json_array_get(tokens, i));
        if (!token)
            return INPUT_ERROR(err, "token %zu is not a string; use SEMAFOR's unmodified output", i);
        g_string_append(sentence, token);
        g_string_append_c(sentence, ' ');
        g_array_index(token_offsets, uint32_t, i + 1) = (uint32_t)sentence->len;
    }
    annotated_text_add_sentence(text, sentence->str);
    for (size_t i = 0; i < json_array_size(frames); i++)
        TRY(add_semafor_frame(text, json_array_get(frames, i), token_offsets, err));
    return STATUS_OK;
}

static Status read_semafor_json(AnnotatedText *text, TextFile *file, Error *err)
{
    g_autoptr(JsonReader) reader = json_reader_new(file);
    for (;;) {
        const json_t *object;
        TRY(json_reader_read_value(reader, &object, err));
        if (!object)
            return STATUS_OK;
        Status status = add_semafor_sentence(text, object, err);
        if (status != STATUS_OK) {
            error_add_prefix(err, "%s:%zu: ", text_file_get_name(file), json_reader_get_line_number(reader));
            return status;
        }
    }
}

/* open-sesame writes one block of lines for each target, and repeats the complete sentence in each block. */
typedef struct OpenSesameBlock {
    GString *sentence, *frame_name;
    SpanAnnotation target;
    uint64_t sentence_number;
    uint64_t expected_sentence_number; /* one more than that of the previous block */
} OpenSesameBlock;

/* Adds the target of `block` to `text`, after its sentence if that is new, and empties `block`. */
static Status flush_block(AnnotatedText *text, OpenSesameBlock *block, Error *err)
{
    if (block->sentence->len == 0)
        return STATUS_OK;
    if (block->sentence_number + 1 != block->expected_sentence_number ||
        strcmp(annotated_text_get_sentence(text, text->sentences->len - 1)->text, block->sentence->str) != 0)
        annotated_text_add_sentence(text, block->sentence->str);
    if (block->sentence_number > block->expected_sentence_number) /* the numbers restart in concatenated outputs */
        text->omitted_sentence_count += block->sentence_number - block->expected_sentence_number;
    block->expected_sentence_number = block->sentence_number + 1;
    g_string_truncate(block->sentence, 0);
    if (block->frame_name->len == 0)
        return INPUT_ERROR(err, "the block that ends on this line has no frame; specify predicted-frames.conll, not "
                                "predicted-targets.conll, and check that it is not truncated");
    block->target.label = block->frame_name->str;
    TRY(annotated_text_add_target(text, block->target, err));
    g_string_truncate(block->frame_name, 0);
    return STATUS_OK;
}

static Status add_conll_row(AnnotatedText *text, OpenSesameBlock *block, const GPtrArray *row, Error *err)
{
    char **fields = (char **)row->pdata;
    guint64 sentence_number;
    if (row->len < CONLL_COLUMN_COUNT || !g_ascii_string_to_unsigned(utf8_trim(fields[CONLL_SENTENCE_NUMBER]), 10, 0,
                                                                     INT32_MAX, &sentence_number, nullptr))
        return INPUT_ERROR(err,
                           "expected %d tab-separated columns, with a sentence number in column %d; specify SEMAFOR's "
                           "JSON or XML, or open-sesame's predicted-frames.conll",
                           CONLL_COLUMN_COUNT, CONLL_SENTENCE_NUMBER + 1);
    if (strcmp(utf8_trim(fields[CONLL_TOKEN_NUMBER]), "1") == 0)
        TRY(flush_block(text, block, err));
    if (block->sentence->len > TEXT_FILE_MAX_LINE_BYTES)
        return INPUT_ERROR(err, "the sentence exceeds the limit of %zu bytes; shorten it", TEXT_FILE_MAX_LINE_BYTES);
    block->sentence_number = sentence_number;
    uint32_t token_offset = (uint32_t)block->sentence->len;
    g_string_append(block->sentence, fields[CONLL_FORM]);
    g_string_append_c(block->sentence, ' ');
    const char *frame_name = utf8_trim(fields[CONLL_FRAME]);
    if (strcmp(frame_name, "_") != 0) {
        block->target.start = block->frame_name->len ? block->target.start : token_offset;
        block->target.end = (uint32_t)block->sentence->len - 1;
        g_string_assign(block->frame_name, frame_name);
    }
    return STATUS_OK;
}

static Status read_open_sesame(AnnotatedText *text, TextFile *file, Error *err)
{
    g_autoptr(GString) sentence = g_string_new("");
    g_autoptr(GString) frame_name = g_string_new("");
    g_autoptr(GPtrArray) row = g_ptr_array_new();
    OpenSesameBlock block = {.sentence = sentence, .frame_name = frame_name};
    text->is_sparse = true;
    char *line;
    do {
        TRY(text_file_read_line(file, &line, err));
        bool is_blank = !line || !line[strspn(line, " \t")];
        if (!is_blank)
            utf8_split_fields(line, '\t', row);
        Status status = is_blank ? flush_block(text, &block, err) : add_conll_row(text, &block, row, err);
        if (status != STATUS_OK) {
            error_add_prefix(err, "%s:%zu: ", text_file_get_name(file), text_file_get_line_number(file));
            return status;
        }
    } while (line);
    return STATUS_OK;
}

Status annotated_text_read_parser_output(AnnotatedText *text, const char *path, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    const char *bytes;
    size_t size;
    TRY(text_file_open(path, &file, err));
    TRY(text_file_peek_bytes(file, FORMAT_PROBE_BYTES, &bytes, &size, err));
    char first_character = bytes[strspn(bytes, " \t\r\n\xef\xbb\xbf")]; /* after whitespace and a byte-order mark */
    if (first_character == '<')
        TRY(annotated_text_read_xml(text, path, err));
    else if (first_character == '{' || first_character == '[')
        TRY(read_semafor_json(text, file, err));
    else
        TRY(read_open_sesame(text, file, err));
    annotated_text_sort_targets(text);
    return STATUS_OK;
}

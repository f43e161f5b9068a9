/* Fuzzes the readers of SEMAFOR and open-sesame output, and the aligner. The input's first line is the argument. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "models/english/framenet/sentence_aligner.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *line_end = memchr(data, '\n', size);
    size_t length = line_end ? (size_t)(line_end - data) + 1 : 0;
    g_autofree char *argument = g_utf8_make_valid((const char *)data, (gssize)length);
    g_autoptr(AnnotatedText) text = annotated_text_new();
    Error err;
    const char *path = fuzz_write_file("parses", data + length, size - length);
    if (!fuzz_check_status(annotated_text_read_parser_output(text, path, &err), &err))
        return 0;
    g_autoptr(SentenceAligner) aligner = sentence_aligner_new(text);
    g_autoptr(GString) frame_names = g_string_new("");
    AlignmentStatus status = sentence_aligner_append_frames(aligner, argument, frame_names);
    g_assert(status == ALIGNMENT_FOUND || frame_names->len == 0);
    g_assert(g_utf8_validate_len(frame_names->str, frame_names->len, nullptr) && !strpbrk(frame_names->str, "\t\r\n"));
    return 0;
}

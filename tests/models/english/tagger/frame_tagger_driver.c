/* Trains the frame tagger on a FrameNet release, and tags the lines of standard input.
   Prints "LINE_INDEX START END FRAME PROBABILITY IS_SELECTED" for each candidate, with offsets in bytes, and on
   standard error "HASH TRAINING_SECONDS TAGGING_SECONDS", in CPU time. */
#include <stdio.h>
#include <time.h>

#include "core/base/hash.h"
#include "core/io/text_file.h"
#include "models/english/tagger/frame_tagger.h"

static double get_cpu_seconds()
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static Status tag_standard_input(const char *framenet_directory, Error *err)
{
    g_autoptr(FrameTagger) tagger = nullptr;
    g_autoptr(TextFile) file = nullptr;
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(FrameCandidate));
    TRY(frame_tagger_train(framenet_directory, &tagger, err));
    double training_seconds = get_cpu_seconds(), tagging_seconds = 0;
    TRY(text_file_open("-", &file, err));
    for (;;) {
        char *line;
        TRY(text_file_read_line(file, &line, err));
        if (!line)
            break;
        double start_seconds = get_cpu_seconds();
        frame_tagger_tag_text(tagger, line, candidates);
        tagging_seconds += get_cpu_seconds() - start_seconds;
        for (size_t i = 0; i < candidates->len; i++) {
            FrameCandidate candidate = g_array_index(candidates, FrameCandidate, i);
            printf("%zu %u %u %s %.6g %d\n", text_file_get_line_number(file) - 1, candidate.start, candidate.end,
                   candidate.frame_name, candidate.probability, candidate.is_selected);
        }
    }
    fprintf(stderr, "%s %f %f\n", hash_format_hex(frame_tagger_compute_hash(tagger)), training_seconds,
            tagging_seconds);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    Error err;
    Status status =
        argc == 2 ? tag_standard_input(argv[1], &err) : INPUT_ERROR(&err, "usage: frame_tagger_driver FRAMENET < TEXT");
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", err.message);
    return status;
}

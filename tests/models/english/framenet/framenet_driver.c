/* Reads a FrameNet release. Prints "FRAME_COUNT GRAPH_TRIPLE_COUNT", then "PARENT RELATION CHILD" for each triple. */
#include <stdio.h>

#include "models/english/framenet/framenet.h"

static Status print_framenet(const char *directory, Error *err)
{
    g_autoptr(FrameNet) framenet = nullptr;
    TRY(framenet_read(directory, &framenet, err));
    const char *const *frames = vocabulary_get_words(framenet->frames);
    const char *const *relations = vocabulary_get_words(framenet->relations);
    printf("%zu %zu\n", vocabulary_get_size(framenet->frames), framenet->graph_triple_count);
    for (size_t i = 0; i < framenet->triple_count; i++) {
        FrameTriple triple = framenet->triples[i];
        printf("%s %s %s\n", frames[triple.parent], relations[triple.relation], frames[triple.child]);
    }
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    Error err;
    Status status = argc == 2 ? print_framenet(argv[1], &err) : INPUT_ERROR(&err, "usage: framenet_driver DIRECTORY");
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", err.message);
    return status;
}

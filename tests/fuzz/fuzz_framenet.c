/* Fuzzes the FrameNet readers and the tagger. Form feeds split the input into the release's files and a text to tag. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "models/english/tagger/frame_tagger.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const FILES[] = {"frameIndex.xml", "frRelation.xml", "luIndex.xml", "fulltext/one.xml"};
    const uint8_t *end = data + size;
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        const uint8_t *form_feed = memchr(data, '\f', (size_t)(end - data));
        fuzz_write_file(FILES[i], data, (size_t)((form_feed ? form_feed : end) - data));
        data = form_feed ? form_feed + 1 : end;
    }
    g_autoptr(FrameTagger) tagger = nullptr;
    Error err;
    if (!fuzz_check_status(frame_tagger_train(fuzz_get_directory(), &tagger, &err), &err))
        return 0;
    g_autofree char *text = g_utf8_make_valid((const char *)data, end - data);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(FrameCandidate));
    frame_tagger_tag_text(tagger, text, candidates);
    for (size_t i = 0; i < candidates->len; i++) {
        FrameCandidate candidate = g_array_index(candidates, FrameCandidate, i);
        g_assert(candidate.start < candidate.end && candidate.end <= strlen(text));
        g_assert(candidate.probability >= 0 && candidate.probability <= 1);
    }
    return 0;
}
